"""Runs the simulated staff against a real table, on a virtual clock or live."""
