alter table attempts
    -- Where its transcript is, which the conversation forgets when it is rebuilt.
    add transcript_generation integer,
    add transcript_provider text,
    add transcript_id text,
    -- Whether the tokens below are final. A stop closes an attempt before they are known.
    add counted boolean not null default true,
    add input_tokens bigint not null default 0,
    add output_tokens bigint not null default 0,
    add cached_tokens bigint not null default 0;
alter table attempts alter counted set default false;
update attempts
set counted = false, transcript_generation = c.generation, transcript_provider = c.provider,
    transcript_id = c.provider_id
from turns join conversations c on c.id = conversation_id
where turns.id = turn_id and ended_at is null;
create index uncounted on attempts (turn_id) where not counted;

-- The account on which the budgets let it start. It means nothing once the turn has.
alter table turns add reserved_on text;

-- The counted attempts, by the day (in UTC) on which each began. A turn goes with its first.
create table usage (
    day date not null,
    seat text not null,
    account text not null,
    room_id bigint not null references rooms,
    person text not null,
    turns bigint not null,
    input bigint not null default 0,
    output bigint not null default 0,
    cached bigint not null default 0,
    primary key (day, room_id, seat, account, person)
);

insert into usage (day, seat, account, room_id, person, turns)
select (began_at at time zone 'UTC')::date, seat, account, c.room_id, author_name, count(*)
from (select distinct on (turn_id) * from attempts order by turn_id, id) as firsts
join turns on turns.id = turn_id join conversations c on c.id = conversation_id
join posts on posts.id = post_id
where counted group by 1, 2, 3, 4, 5;

create function add_to_usage() returns trigger language plpgsql as $$
begin
    insert into usage
    select (new.began_at at time zone 'UTC')::date, seat, new.account, c.room_id, author_name,
           (not exists (select from attempts where turn_id = new.turn_id and id < new.id))::integer,
           new.input_tokens, new.output_tokens, new.cached_tokens
    from turns join conversations c on c.id = conversation_id join posts on posts.id = post_id
    where turns.id = new.turn_id
    on conflict (day, room_id, seat, account, person) do update
    set turns = usage.turns + excluded.turns, input = usage.input + excluded.input,
        output = usage.output + excluded.output, cached = usage.cached + excluded.cached;
    return null;
end $$;

-- Whoever counts an attempt, and however often, it is added once.
create trigger added_once after update of counted on attempts
for each row when (new.counted and not old.counted) execute function add_to_usage();
