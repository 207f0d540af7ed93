"""Setting up a table: its settings file, its checks, its code table and its printed sheets."""
