"""The least that a bot can do: read a post from its socket, and post an answer."""

import json
import sys
from http.client import HTTPConnection
from urllib.parse import urlsplit

from tests.support.mattermost import Events
from tests.support.talk import tag_in

if __name__ == "__main__":
    url, token = sys.argv[1:]
    http = HTTPConnection(urlsplit(url).netloc)
    with Events(url, token) as socket:
        socket.expect("hello")
        print("ready", flush=True)
        while True:
            post = socket.expect("posted", timeout=3600)["post"]
            if post["message"].startswith("@"):
                answer = f"answer to {tag_in(post['message'])}"
                place = {"channel_id": post["channel_id"], "root_id": post["root_id"]}
                body = json.dumps({**place, "message": answer})
                http.request(
                    "POST", "/api/v4/posts", body.encode(), {"Authorization": f"Bearer {token}"}
                )
                http.getresponse().read()
