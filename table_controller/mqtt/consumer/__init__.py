"""The side that follows tables: every event once, and in order."""
