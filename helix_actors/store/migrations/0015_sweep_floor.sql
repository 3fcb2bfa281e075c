-- Posts up to this id are in the index, whatever `through` says.
alter table sweep add down_to bigint not null default 0;
