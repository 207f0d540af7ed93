"""The table: a deterministic machine from inputs to events, with no clock, thread or file."""
