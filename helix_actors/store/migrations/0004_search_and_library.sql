-- Search. These three tables are made from `posts`, in the background: nothing here reads a post.

-- English stems, but no list of stop words: PostgreSQL's has `down`, `off` and `not`.
create text search dictionary stems (template = snowball, language = english);
create text search configuration words (copy = simple);
alter text search configuration words alter mapping for asciiword with stems;

create table post_words (
    post_id bigint primary key,
    room_id bigint not null,
    revision bigint not null,
    -- With two marks that no word can spell: the post's room, and its stretch of the table.
    words tsvector not null
);
-- A search probes the index once for each stretch, and each probe would read a pending list.
create index on post_words using gin (words) with (fastupdate = off);

-- Each of a room's posts up to this revision is indexed, or is left to the sweep.
create table indexed_rooms (
    room_id bigint primary key references rooms,
    through bigint not null
);

-- Posts up to this id may be missing from the index. Whoever writes the index locks this row.
create table sweep (
    only_row boolean primary key default true check (only_row),
    through bigint not null
);
insert into sweep (through) values (0);

-- The library.

create table contents (
    hash text primary key,
    size bigint not null,
    is_text boolean not null,
    -- Pages from here on are not searchable yet. Null until every part is in.
    indexed_pages integer,
    -- Until then it is kept although no version has it, for one is about to.
    awaited_until timestamptz
);
create index unindexed on contents (hash) where is_text and indexed_pages * 8192::bigint < size;

create table content_parts (
    hash text references contents on delete cascade,
    number integer,
    data bytea not null,
    primary key (hash, number)
);
alter table content_parts alter data set storage external;

create table page_words (
    hash text references contents on delete cascade,
    page integer,
    words tsvector not null,
    primary key (hash, page)
);
create index on page_words using gin (words);

create table documents (
    id bigint generated always as identity primary key,
    room_id bigint not null references rooms,
    name text not null,
    unique (room_id, name)
);

create table versions (
    id bigint generated always as identity primary key,
    document_id bigint not null references documents,
    number integer not null check (number > 0),
    -- SHA-256, in hexadecimal.
    hash text not null,
    size bigint not null,
    -- Null once it is withdrawn. The row stays, so that its number never means anything else.
    content text references contents check (content = hash),
    author text not null,
    -- Null for a file that a person has kept.
    turn_id bigint references turns,
    -- The chat's id of the post that carries the file. Null until a published one is posted.
    source text,
    created_at timestamptz not null default clock_timestamp(),
    unique (document_id, number)
);
create unique index one_version_per_turn_and_content on versions (document_id, turn_id, content);
create index on versions (content);
create index on versions (source);

create function refuse_change() returns trigger language plpgsql as $$
begin
    raise integrity_constraint_violation using message = tg_table_name || ' are immutable';
end $$;

create trigger never_deleted before delete on versions execute function refuse_change();
create trigger only_posted_or_withdrawn before update on versions for each row when (
    to_jsonb(old) - 'content' - 'source' <> to_jsonb(new) - 'content' - 'source'
    or (old.content is null and new.content is not null)
    or (old.source is not null and new.source is distinct from old.source)
) execute function refuse_change();
create trigger never_changed before update on content_parts execute function refuse_change();

-- Each `keep` that has not been carried out yet.
create table keeps (
    post_id bigint primary key references posts,
    seat text not null
);

-- A post can carry one file: a version, or a few bytes of its own.
alter table outbox
    add file_name text,
    add file_data bytea,
    add version_id bigint references versions;
