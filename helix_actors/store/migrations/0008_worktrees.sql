-- A row outlives its conversation, and its room's place in the tree: the work may be unmerged.
create table worktrees (
    workspace_id bigint not null references workspaces,
    folder uuid not null,
    branch text not null,
    seat text not null,
    -- Where it began. While its conversation lasts, that says where it is.
    room_id bigint not null references rooms,
    primary key (workspace_id, folder),
    constraint one_worktree_per_branch unique (workspace_id, branch)
);
