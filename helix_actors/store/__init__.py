"""PostgreSQL: the connection, the schema, and every query, by the table that it serves."""
