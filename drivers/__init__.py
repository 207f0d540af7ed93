"""Bytes or frames to readings. Private: only `table_controller` has a public interface."""
