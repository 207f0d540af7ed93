"""Wiring: joins the table to its journal, devices, broker, screens and console. No rules."""
