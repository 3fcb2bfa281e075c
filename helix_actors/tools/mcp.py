"""One conversation's tools, over the Model Context Protocol."""

import mcp_types as types
from mcp.server.lowlevel import Server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from starlette.types import Receive, Scope, Send

from helix_actors.errors import HelixError
from helix_actors.tools.server import Holder
from protocols.tools import SERVER


async def serve(holder: Holder, scope: Scope, receive: Receive, send: Send) -> None:
    """Answer one request with a server of its own, so that to cancel this cancels the call."""
    has_listed = False

    async def list_tools(*_: object) -> types.ListToolsResult:
        nonlocal has_listed
        has_listed = True
        tools = [
            types.Tool(name=tool.name, description=tool.description, input_schema=dict(tool.schema))
            for tool in holder.tools
        ]
        return types.ListToolsResult(tools=tools)

    async def call_tool(_: object, call: types.CallToolRequestParams) -> types.CallToolResult:
        try:
            if all(tool.name != call.name for tool in holder.tools):
                raise HelixError(f"there is no tool named {call.name!r}")
            text, failed = await holder.call(call.name, call.arguments or {}), False
        except HelixError as error:
            text, failed = str(error), True
        return types.CallToolResult(content=[types.TextContent(text=text)], is_error=failed)

    server = Server(SERVER, on_list_tools=list_tools, on_call_tool=call_tool)
    manager = StreamableHTTPSessionManager(server, stateless=True, json_response=True)
    try:
        async with manager.run():
            await manager.handle_request(scope, receive, send)
    finally:  # the response's end can cancel this
        if has_listed:
            holder.listed.set()
