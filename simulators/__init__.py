"""Simulated staff and hardware. Private: only `table_controller` has a public interface."""
