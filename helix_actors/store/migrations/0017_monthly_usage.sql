-- `usage`, added up by month, so that a monthly budget costs a turn no more than a daily one.
-- Its `day` is the month's first.
create table monthly_usage (like usage including all);

insert into monthly_usage
select date_trunc('month', day::timestamp)::date, seat, account, room_id, person,
       sum(turns), sum(input), sum(output), sum(cached)
from usage group by 1, 2, 3, 4, 5;

create function add_to_month(spent usage, sign integer) returns void language plpgsql as $$
begin
    insert into monthly_usage as month
    values (date_trunc('month', spent.day::timestamp)::date, spent.seat, spent.account,
            spent.room_id, spent.person,
            sign * spent.turns, sign * spent.input, sign * spent.output, sign * spent.cached)
    on conflict (day, room_id, seat, account, person) do update
    set turns = month.turns + excluded.turns, input = month.input + excluded.input,
        output = month.output + excluded.output, cached = month.cached + excluded.cached;
end $$;

create function follow_usage() returns trigger language plpgsql as $$
begin
    if tg_op <> 'INSERT' then perform add_to_month(old, -1); end if;
    if tg_op <> 'DELETE' then perform add_to_month(new, 1); end if;
    return null;
end $$;

create trigger added_by_month after insert or update or delete on usage
for each row execute function follow_usage();
