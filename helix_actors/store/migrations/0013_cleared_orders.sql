-- Set once a merged order's worktrees have been removed.
alter table orders add is_cleared boolean not null default false;
create index orders_to_clear on orders (id) where state = 'merged' and not is_cleared;
