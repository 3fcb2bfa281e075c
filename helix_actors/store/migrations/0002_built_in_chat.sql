-- The built-in chat server's own facts. No key leads in or out: to the rest of Helix it is a chat
-- server like any other. Its times are milliseconds, on each channel's own clock.

create schema helix_chat;

create table helix_chat.users (
    name text primary key,
    kind text not null check (kind in ('person', 'seat')),
    active boolean not null default true,
    -- Whoever can use the control socket.
    owner boolean not null default false,
    joined boolean not null default false
);
create unique index one_owner on helix_chat.users (owner) where owner;

create table helix_chat.logins (
    -- The SHA-256 of the secret, which is not kept.
    digest bytea primary key,
    name text not null references helix_chat.users,
    kind text not null check (kind in ('invitation', 'session')),
    expires_at timestamptz not null
);

create table helix_chat.channels (
    id text primary key,
    kind text not null check (kind in ('channel', 'direct', 'group')),
    -- For direct and group messages, the members' names in order.
    name text not null,
    private boolean not null,
    archived boolean not null default false,
    members text[] not null default '{}',
    -- The time of the last change. No two changes share one.
    clock bigint not null default 0,
    last_post_at bigint not null default 0,
    unique (kind, name)
);

create table helix_chat.reads (
    channel text references helix_chat.channels,
    name text references helix_chat.users,
    read_at bigint not null,
    primary key (name, channel)
);

create table helix_chat.posts (
    id text primary key,
    channel text not null references helix_chat.channels,
    thread text references helix_chat.posts,
    -- Null for the server's own notes.
    author text references helix_chat.users,
    author_kind text not null check (author_kind in ('person', 'seat', 'system')),
    text text not null,
    files jsonb not null,
    -- Chosen by the sender, so that a repeat makes no second post.
    key text,
    -- For the note that somebody has joined, their name.
    joined text,
    created_at bigint not null,
    changed_at bigint not null,
    edited_at bigint not null default 0,
    deleted boolean not null default false,
    reactions jsonb not null default '[]',
    replies integer not null default 0,
    last_reply_at bigint,
    unique (key, channel, author)
);
create index on helix_chat.posts (channel, changed_at);
create index on helix_chat.posts (channel, created_at) where thread is null and not deleted;
create index on helix_chat.posts (thread, created_at) where thread is not null;

create table helix_chat.files (
    id text primary key,
    channel text not null references helix_chat.channels,
    uploader text not null references helix_chat.users,
    name text not null,
    -- Null until the last part is in.
    size bigint,
    post text references helix_chat.posts,
    uploaded_at timestamptz not null default now()
);
create index on helix_chat.files (post);

create table helix_chat.file_parts (
    file text references helix_chat.files on delete cascade,
    number integer,
    data bytea not null,
    primary key (file, number)
);
alter table helix_chat.file_parts alter data set storage external;

-- A post that came with its room from another chat server, which this room's server never saw.
alter table posts add moved boolean not null default false;
