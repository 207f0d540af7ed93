"""For other people's tests: the pytest plugin, and the live table that it gives them."""
