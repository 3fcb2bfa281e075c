-- A post that is in the chat is settled. One that was also set aside would block its lane.
update outbox set refusal = null, settled_at = coalesce(settled_at, now())
where chat_id is not null and (refusal is not null or settled_at is null);
