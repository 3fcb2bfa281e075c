-- A council knows a directive by its routing, and may have one still to hear.
update posts set routing = 'the council: a directive' from councils
where posts.room_id = councils.room_id and posts.root = councils.root
    and routing = 'the council: an order';
