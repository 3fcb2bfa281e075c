-- A thread in which an operator has spoken of a council. It is one once it has an event.
create table councils (
    id bigint generated always as identity primary key,
    room_id bigint not null references rooms,
    root text not null,
    -- The post that opened it, to which its own posts reply.
    post_id bigint not null references posts,
    -- The thread's posts up to this revision are in its record, or are not for it.
    heard bigint not null,
    -- It needs its actor while it sits, and while the second of these is behind the first.
    summoned integer not null default 1,
    attended integer not null default 0,
    -- It has ended, and its document is yet to be made. That needs its actor too.
    owes_result boolean not null default false,
    -- From its record, for those who do not fold that.
    phase text check (phase in ('open', 'paused', 'agreed', 'no agreement', 'cancelled')),
    roster text[] not null default '{}',
    question text,
    -- The outbox's key for its status post.
    status_key text,
    constraint one_council_per_thread unique (room_id, root)
);
create index needing_an_actor on councils (id)
    where phase in ('open', 'paused') or summoned > attended or owes_result;

create table council_events (
    council_id bigint references councils,
    number integer check (number > 0),
    at timestamptz not null,
    kind text not null,
    fields jsonb not null,
    primary key (council_id, number)
);

-- A seat has a conversation for each council, apart from the one for its room.
alter table conversations add council_id bigint references councils,
    add cued_turn_id bigint,
    drop constraint conversations_room_id_seat_key;
create unique index one_conversation_per_room on conversations (room_id, seat)
    where council_id is null;
create unique index one_conversation_per_council on conversations (council_id, seat)
    where council_id is not null;
create index on conversations (room_id);

-- A cue is the post that a council's turn answers. It is empty, and in no chat: what the seat is
-- told is written when the turn is delivered.
alter table posts add is_cue boolean not null default false;
