"""Uploads and downloads."""

import mimetypes
from email import message_from_bytes, policy
from pathlib import PurePosixPath

from starlette.responses import Response

from .state import ApiError, found, require, valid
from .web import Routes

route = Routes()


def parts(call):
    """Each field's name, file name and data."""
    head = f"Content-Type: {call.headers['content-type']}\r\n\r\n".encode()
    boundary = message_from_bytes(head).get_boundary().encode()
    for piece in (b"\r\n" + call.body).split(b"\r\n--" + boundary)[1:-1]:
        headers, _, data = piece.lstrip().partition(b"\r\n\r\n")
        part = message_from_bytes(headers, policy=policy.HTTP)
        yield part.get_param("name", header="content-disposition"), part.get_filename(), data


def form(call):
    channel_id, files, client_ids = call.query.get("channel_id"), [], []
    for name, filename, data in parts(call):
        if filename:
            files.append((filename, data))
        elif name == "channel_id":
            channel_id = data.decode()
        else:
            valid(name == "client_ids")
            client_ids.append(data.decode())
    return channel_id, files, client_ids


@route("POST", "/files", 201)
def upload(call):
    if call.headers.get("content-type", "").startswith("multipart/form-data"):
        channel_id, files, client_ids = form(call)
    else:
        channel_id, client_ids = call.query.get("channel_id"), []
        files = [(call.query.get("filename"), call.body)]
    valid(call.body and channel_id and all(name for name, _ in files))
    call.channel(channel_id)
    if any(len(data) > call.state.max_file_size for _, data in files):
        raise ApiError(413, "api.file.upload_file.too_large_detailed.app_error")
    infos = []
    for name, data in files:
        path = PurePosixPath(name)
        info = call.state.row(
            user_id=call.user["id"],
            channel_id=channel_id,
            name=path.name,
            extension=path.suffix[1:].lower(),
            size=len(data),
            mime_type=mimetypes.guess_type(path.name)[0] or "",
        )
        call.state.files[info["id"]], call.state.contents[info["id"]] = info, data
        infos.append(info)
    return {"file_infos": infos, "client_ids": client_ids}


@route("GET", "/files/{file_id}/info")
def file_info(call, file_id):
    info = found(call.state.files.get(file_id), "file_info")
    post = "post_id" in info and found(call.state.live_post(info["post_id"]), "file_info")
    shared = post and call.state.belongs(call.user, post["channel_id"])
    require(shared or info["user_id"] == call.user["id"])
    return info


@route("GET", "/files/{file_id}")
def download(call, file_id):
    kind = file_info(call, file_id)["mime_type"] or "application/octet-stream"
    return Response(call.state.contents[file_id], media_type=kind)
