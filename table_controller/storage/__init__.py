"""One way to open a SQLite store, and one way to write a file durably."""
