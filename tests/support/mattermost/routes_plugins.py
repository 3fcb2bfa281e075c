"""Plugins that have only a web app."""

import hashlib
import json
import mimetypes
import tarfile
from io import BytesIO
from pathlib import PurePosixPath

from starlette.responses import Response

from .routes_files import parts
from .state import ApiError, found, is_admin, require, valid
from .web import OK, Routes

route = Routes()


@route("POST", "/plugins", 201)
def upload_plugin(call):
    if not call.state.plugin_uploads:
        raise ApiError(501, "app.plugin.upload_disabled.app_error")
    require(is_admin(call.user))
    form = {name: data for name, _, data in parts(call)}
    with tarfile.open(fileobj=BytesIO(form["plugin"]), mode="r:gz") as archive:
        files = {each.name.partition("/")[2]: archive.extractfile(each).read() for each in archive}
    manifest = json.loads(files["plugin.json"])
    valid(form.get("force") == b"true" or manifest["id"] not in call.state.plugins)
    call.state.plugins[manifest["id"]] = files
    return manifest


@route("POST", "/plugins/{plugin_id}/enable")
def enable_plugin(call, plugin_id):
    require(is_admin(call.user))
    found(call.state.plugins.get(plugin_id), "plugin")
    call.state.enabled_plugins.add(plugin_id)
    return OK


def served(state, plugin_id):
    """Its manifest as a browser gets it, and its files as they are named for one."""
    files = state.plugins[plugin_id]
    manifest = json.loads(files["plugin.json"])
    main = PurePosixPath(manifest["webapp"]["bundle_path"])
    name = f"{plugin_id}_{hashlib.sha256(files[str(main)]).hexdigest()[:16]}_bundle.js"
    static = {path.removeprefix(f"{main.parent}/"): data for path, data in files.items()}
    static[name] = static.pop(main.name)
    return manifest | {"webapp": {"bundle_path": f"/static/{plugin_id}/{name}"}}, static


@route("GET", "/plugins/webapp", public=True)
def list_plugins(call):
    return [served(call.state, each)[0] for each in call.state.enabled_plugins]


@route("GET", "/static/plugins/{plugin_id}/{path:path}", public=True, prefix="")
def plugin_file(call, plugin_id, path):
    static = served(call.state, plugin_id)[1] if plugin_id in call.state.enabled_plugins else {}
    return Response(found(static.get(path), "file"), media_type=mimetypes.guess_type(path)[0])
