create table orders (
    id bigint generated always as identity primary key,
    node_id bigint not null unique references nodes,
    -- The room that it was started from. Its own channel is as private as that one.
    origin_id bigint not null references rooms,
    -- The post that opens its channel. Its seats work in that thread.
    post_id bigint references posts,
    -- Tells its channel from one that an order of the same number had in another database.
    key uuid not null default gen_random_uuid(),
    -- Names the step of a council's plan that it carries out.
    plan_step text constraint one_order_per_plan_step unique,
    -- From its record, for those who do not fold that.
    state text not null default 'waiting' check (
        state in ('waiting', 'running', 'ready', 'held', 'failed', 'stopped', 'merged')
    ),
    after bigint[] not null
);
create index active_orders on orders (id) where state in ('waiting', 'running');

create table order_events (
    order_id bigint references orders,
    number integer check (number > 0),
    at timestamptz not null default clock_timestamp(),
    kind text not null,
    fields jsonb not null,
    primary key (order_id, number)
);

-- A seat has a conversation for each of its phases, so a Reviewer never remembers writing the code.
alter table conversations add order_id bigint references orders, add phase text,
    add is_rooms boolean generated always as (council_id is null and order_id is null) stored;
drop index one_conversation_per_room;
create unique index one_conversation_per_room on conversations (room_id, seat) where is_rooms;
create unique index one_conversation_per_phase on conversations (order_id, phase)
    where order_id is not null;

-- A preview ends with the daemon. Its row is left, so that the next one can tell its channel.
create table previews (key text primary key, order_id bigint not null references orders);
