-- A `chat_id` or `*_ms` column holds the chat server's own id or clock.

create table rooms (
    id bigint generated always as identity primary key,
    chat_id text not null unique,
    kind text not null check (kind in ('channel', 'direct', 'group')),
    name text not null,
    -- Set by `helix init`. A room that a seat was only invited into has none.
    mapped_ms bigint,
    -- Posts up to this time are history, and are not answered. Null until the first import.
    history_ms bigint,
    -- Every post up to this time has been captured, but for the server's commit delay.
    watermark_ms bigint not null default 0
);

create sequence revisions;

create table posts (
    id bigint generated always as identity primary key,
    room_id bigint not null references rooms,
    chat_id text not null,
    thread text,
    root text not null generated always as (coalesce(thread, chat_id)) stored,
    author_id text not null,
    author_name text not null,
    author_kind text not null check (author_kind in ('human', 'helix', 'agent', 'system')),
    text text not null,
    files jsonb not null,
    created_ms bigint not null,
    edited_ms bigint not null,
    deleted boolean not null,
    -- Names one version of one post. Within a room it rises in the order of capture.
    revision bigint not null default nextval('revisions'),
    -- Why the post was routed as it was, for `helix trace`.
    routing text not null,
    captured_at timestamptz not null default clock_timestamp(),
    unique (chat_id, room_id)
);
create index on posts (room_id, revision);
create index on posts (room_id, root);

create table seats (
    name text primary key,
    stopped boolean not null default false,
    -- An operator's switch. It lapses when the configured account is no longer `instead_of`.
    account text,
    instead_of text
);

create table conversations (
    id bigint generated always as identity primary key,
    room_id bigint not null references rooms,
    seat text not null,
    -- Whether the seat was in the room when the room last looked.
    is_member boolean not null default false,
    -- Names the directories on disk, which must not be mistaken for another database's.
    folder uuid not null default gen_random_uuid(),
    -- Rises when the provider's conversation is rebuilt, in a profile of its own.
    generation integer not null default 1,
    provider text,
    -- Null until a prompt has been seen in the provider's transcript.
    provider_id text,
    -- Posts up to this revision are offered again only if their thread is asked in.
    offered_through bigint not null default 0,
    -- The model remembers writing the seat's posts after this revision.
    remembers_after bigint,
    last_turn_id bigint,
    unique (room_id, seat)
);

create table seen (
    conversation_id bigint not null references conversations,
    revision bigint not null,
    primary key (conversation_id, revision)
);

create table turns (
    id bigint generated always as identity primary key,
    post_id bigint not null references posts,
    conversation_id bigint not null references conversations,
    why text not null,
    state text not null default 'queued' check (
        state in ('queued', 'delivering', 'delivered', 'answered', 'posted', 'stopped', 'failed')
    ),
    -- Why it was stopped or failed; before that, why its last attempt did.
    reason text,
    approach text not null default 'fresh',
    failures integer not null default 0,
    retries integer not null default 0,
    too_long boolean not null default false,
    queued_at timestamptz not null default clock_timestamp(),
    changed_at timestamptz not null default clock_timestamp(),
    constraint one_turn_per_post_and_seat unique (post_id, conversation_id)
);
create unique index one_active_turn_per_conversation on turns (conversation_id)
    where state in ('delivering', 'delivered');
create index mailbox on turns (conversation_id, id)
    where state in ('queued', 'delivering', 'delivered');
create index retryable on turns (conversation_id) where state in ('stopped', 'failed');

create table attempts (
    id bigint generated always as identity primary key,
    turn_id bigint not null references turns,
    account text not null,
    prompt text not null,
    -- The transcript's length before Enter: all that concerns this attempt lies beyond it.
    transcript_offset bigint not null,
    shown bigint[] not null,
    offered_through bigint not null,
    began_at timestamptz not null default clock_timestamp(),
    delivered_at timestamptz,
    ended_at timestamptz,
    ending text
);
create index on attempts (turn_id);
create index unpruned on attempts (ended_at) where prompt <> '';
create unique index one_open_attempt_per_turn on attempts (turn_id) where ended_at is null;

create table outbox (
    id bigint generated always as identity primary key,
    -- The post that is replied to, the seat, the topic and the part.
    key text not null constraint one_row_per_part unique,
    post_id bigint not null references posts,
    -- Set for the parts of an answer, and not for notices.
    turn_id bigint references turns,
    seat text not null,
    channel text not null,
    thread text,
    text text not null,
    rerouted boolean not null default false,
    -- Committed before each send. Above zero, the post may exist already.
    sends integer not null default 0,
    -- The room's watermark when this was written: where a search for the post can stop.
    after_ms bigint not null,
    chat_id text,
    -- Why it was set aside, so that its lane could move on. It is tried again now and then.
    refusal text,
    queued_at timestamptz not null default clock_timestamp(),
    settled_at timestamptz
);
create index unsent on outbox (channel, seat, id) where settled_at is null;
create index set_aside on outbox (queued_at) where refusal is not null;
create index on outbox (post_id);
create index on outbox (chat_id);

create table events (
    id bigint generated always as identity primary key,
    at timestamptz not null,
    kind text not null,
    subject text not null,
    detail text not null,
    turn_id bigint
);
create index on events (at);
create index on events (turn_id) where turn_id is not null;

-- The daemon that holds the advisory lock, or did when PostgreSQL stopped.
create table holder (
    only_row boolean primary key default true check (only_row),
    home text not null
);
