"""Reading posts, with every trap that the real queries hold."""

from bisect import bisect_left, bisect_right
from itertools import islice
from operator import itemgetter

from .state import found, is_admin, is_id, position, require, valid
from .web import Routes

route = Routes()
created = itemgetter("create_at")
SINCE_CAP = 1000


def listing(state, posts, context=(), **extra):
    return {
        "order": [post["id"] for post in posts],
        "posts": {post["id"]: state.show(post) for post in (*context, *posts)},
        "next_post_id": "",
        "prev_post_id": "",
        **extra,
    }


def span(call, live):
    """The slice of a channel's live posts that the paging parameters select."""
    skip, size = call.window()
    end = len(live)
    if anchor_id := call.query.get("after") or call.query.get("before"):
        valid(is_id(anchor_id))
        if not (anchor := call.state.posts.get(anchor_id)):
            return 0, 0
        if call.query.get("after"):
            start = bisect_right(live, created(anchor), key=created) + skip
            return start, start + size
        end = bisect_left(live, created(anchor), key=created)
    return max(end - skip - size, 0), max(end - skip, 0)


@route("GET", "/channels/{channel_id}/posts")
def channel_posts(call, channel_id):
    state = call.state
    call.channel(channel_id)
    require(is_admin(call.user) or not call.flag("include_deleted"))
    live, neighbours = state.live[channel_id], {}
    if call.flag("collapsedThreads"):
        live = [post for post in live if not post["root_id"]]
    if since := call.number("since"):
        # Capped before sorting, so it is the newest rows that go missing.
        changed = (post for post in state.rows[channel_id] if post["update_at"] > since)
        posts = sorted(islice(changed, SINCE_CAP), key=position)
    else:
        start, end = span(call, live)
        posts = live[start:end]
        if posts and start:
            neighbours["prev_post_id"] = live[start - 1]["id"]
        if posts and end < len(live):
            neighbours["next_post_id"] = live[end]["id"]
    root_ids = {post["root_id"] for post in posts} - {""}
    context = [state.posts[each] for each in root_ids]
    if not since and not call.flag("skipFetchThreads"):
        context += [reply for each in root_ids for reply in state.replies.get(each, ())]
    return listing(state, posts[::-1], context, **neighbours)


def readable(call, post_id):
    valid(is_id(post_id))
    post = found(call.state.live_post(post_id), "post")
    require(call.state.can_see(call.user, call.state.channels[post["channel_id"]]))
    return post


@route("GET", "/posts/{post_id}")
def get_post(call, post_id):
    return call.state.show(readable(call, post_id))


@route("GET", "/posts/{post_id}/thread")
def thread(call, post_id):
    state, post, size = call.state, readable(call, post_id), call.number("perPage")
    valid(size <= 200)
    root_id, down = post["root_id"] or post_id, call.query.get("direction") != "up"
    posts = [state.posts[root_id], *state.replies.get(root_id, ())]
    posts.sort(key=position, reverse=not down)
    if start := call.number("fromCreateAt"):
        mark = start, call.query.get("fromPost") or ("~" if down else "")
        posts = [p for p in posts if (position(p) > mark if down else position(p) < mark)]
    page = [each for each in posts[: size or None] if each is not post]
    return listing(state, [post, *page], has_next=0 < size < len(posts))


@route("GET", "/posts/{post_id}/reactions")
def reactions(call, post_id):
    return list(call.state.reactions[readable(call, post_id)["id"]].values()) or None


@route("GET", "/posts/{post_id}/files/info")
def post_files(call, post_id):
    return [call.state.files[each] for each in readable(call, post_id)["file_ids"]]
