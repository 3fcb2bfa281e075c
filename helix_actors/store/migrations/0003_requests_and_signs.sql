-- What a seat has asked of people in mid-turn. Only the task that asked can act on an answer, so a
-- request does not outlast its attempt.
create table requests (
    id bigint generated always as identity primary key,
    -- What people type to name it.
    code text not null,
    attempt_id bigint not null references attempts,
    -- The conversation's, at the time. A new conversation inherits no permission.
    generation integer not null,
    kind text not null,
    -- The SHA-256 of what `always` covers.
    subject text not null,
    -- Its last post, and that post's text without the line that says how to answer.
    outbox_key text not null unique,
    body text not null,
    asked_at timestamptz not null default clock_timestamp(),
    verdict text check (verdict in ('once', 'always', 'deny', 'answer', 'expired', 'void')),
    decided_by text,
    decided_at timestamptz
);
create index on requests (attempt_id);
create index on requests (code);
create index open_requests on requests (id) where verdict is null;
create index on requests (subject) where verdict = 'always';

-- The text that the post is to be edited to.
alter table outbox add revised text;
create index unrevised on outbox (id) where revised is not null;

-- The state that the message's reaction shows, and every state whose reaction may be on it.
alter table turns add shown text, add marks text[] not null default '{}';
update turns set shown = state;
create index unshown on turns (id) where shown is distinct from state;
