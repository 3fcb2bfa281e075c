-- The chat's id of the attachment that it was kept from: a post can have two of one name.
alter table versions add file text;
