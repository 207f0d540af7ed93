"""Stages the simulated staff at a real table: on a virtual clock, or live."""
