"""A crowd of players at real tables, while `play` and the broker are killed."""
