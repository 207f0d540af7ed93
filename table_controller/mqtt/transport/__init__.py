"""A connection to a broker, which every other part of `mqtt` uses."""
