-- The author of a turn's message, so that a person's unfinished turns are counted from one index.
-- A cue has none.
alter table turns add asker text;
update turns set asker = author_id from posts
where posts.id = post_id and not is_cue and state not in ('answered', 'posted');
create index unfinished_by_asker on turns (asker)
    where state in ('queued', 'delivering', 'delivered');

-- The message on which a person is told that a limit was reached. It speaks for those that follow
-- it in the same place for a minute.
create table overflows (
    conversation_id bigint references conversations on delete cascade,
    asker text,
    -- Empty at the top level.
    thread text,
    post_id bigint not null references posts,
    reason text not null,
    at timestamptz not null default now(),
    primary key (conversation_id, asker, thread)
);
