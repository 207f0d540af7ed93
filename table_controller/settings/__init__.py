"""Settings: their definitions, and loading them from files and `key=value` pairs."""
