create table nodes (
    id bigint generated always as identity primary key,
    parent_id bigint references nodes,
    kind text not null check (kind in ('system', 'project', 'order')),
    name text not null,
    -- The node, this or one above it, whose archiving took it. Restoring that one brings it back.
    archived_with bigint references nodes,
    archived boolean generated always as (archived_with is not null) stored,
    -- The project that it is, or is in.
    workspace_id bigint generated always as (
        case kind when 'project' then id when 'order' then parent_id end) stored,
    constraint one_node_per_name unique (name),
    constraint an_order_has_a_project check (kind <> 'order' or parent_id is not null)
);

-- A project's settings. The columns are described in `protocols/workspace.py`.
create table workspaces (
    id bigint primary key references nodes,
    key uuid not null default gen_random_uuid(),
    host text,
    repository text,
    branch text,
    directory text,
    default_seat text,
    mcp_servers text[] not null default '{}',
    profiles jsonb not null default '{}',
    constraint one_source check (repository is null or directory is null)
);

alter table rooms add node_id bigint references nodes,
    -- While it has a node, the room counts as mapped for the posts after this time.
    add attached_ms bigint,
    add constraint only_channels_have_nodes check (node_id is null or kind = 'channel');
create index on rooms (node_id) where node_id is not null;

-- Each command from the chat that has not been answered yet.
create table chores (
    post_id bigint references posts,
    seat text,
    line text not null,
    -- Committed before each start. Above zero, it may have been carried out already.
    starts integer not null default 0,
    primary key (post_id, seat)
);
