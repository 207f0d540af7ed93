"""The record of one table: every input and its events, hash-chained, in SQLite."""
