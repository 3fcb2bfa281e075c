"""The web app, if a test has given the stand-in one."""

import mimetypes

from starlette.responses import HTMLResponse, Response

from .state import found
from .web import Routes

route = Routes()


@route("GET", "/static/{name}", public=True, prefix="")
def static_file(call, name):
    data = found(call.state.webapp.get(name), "file")
    return Response(data, media_type=mimetypes.guess_type(name)[0])


@route("GET", "/{team}/channels/{channel}", public=True, prefix="")
def page(call, team, channel):
    policy = {"Content-Security-Policy": "frame-ancestors 'self'; script-src 'self'"}
    return HTMLResponse(found(call.state.webapp.get("index.html"), "file"), headers=policy)
