"""A table's side of MQTT: its events, its documents, its command inbox and `resend`."""
