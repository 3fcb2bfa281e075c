-- The ledger is the orders' records, looked up by commit.
create index ledger on order_events ((fields ->> 'commit')) where kind in ('Committed', 'Undone');
