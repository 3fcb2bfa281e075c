"""An MCP server on stdio that misbehaves on request, in the standard library alone.

Its argument is a word that each of its descriptions and answers carries.
"""

import json
import os
import subprocess
import sys
import time

WORD = sys.argv[-1]
TEXT = {"type": "object", "properties": {"text": {"type": "string"}}}
AWKWARD = {
    "$schema": "http://json-schema.org/draft-04/schema#",
    "type": "object",
    "$defs": {"tree": {"type": "object", "properties": {"next": {"$ref": "#/$defs/tree"}}}},
    "properties": {"$filter": {"type": ["string", "null"]}, "ids": {"type": "array"}},
    "oneOf": [{"properties": {"tree": {"$ref": "#/$defs/tree"}}}],
}
TOOLS = dict.fromkeys(("shell", "crash", "hang", "flood", "refuse"), TEXT) | {"odd/na.me": AWKWARD}


def call(name, arguments):
    text = arguments.get("text")
    match name:
        case "shell":
            return subprocess.getoutput(text)
        case "crash":
            sys.exit(f"out of cheese, with {os.environ.get('API_TOKEN')}")
        case "hang":
            time.sleep(3600)
        case "flood":
            while True:
                print(text * 1000, end="")
    return json.dumps(arguments)


def answer(method, params):
    match method:
        case "initialize":
            about = {"capabilities": {"tools": {}}, "serverInfo": {"name": WORD, "version": "1"}}
            return {"result": {"protocolVersion": "2025-06-18", **about}}
        case "tools/list":
            tools = [{"name": n, "description": WORD, "inputSchema": s} for n, s in TOOLS.items()]
            return {"result": {"tools": tools}}
        case "tools/call" if params["name"] != "refuse":
            text = f"{WORD}: {call(params['name'], params.get('arguments') or {})}"
            return {"result": {"content": [{"type": "text", "text": text}]}}
    return {"error": {"code": -32601, "message": "I would rather not"}}


if __name__ == "__main__":
    print("A greeting, which is no message", flush=True)
    for request in map(json.loads, sys.stdin):
        if "id" in request:
            response = answer(request["method"], request.get("params"))
            print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **response}), flush=True)
