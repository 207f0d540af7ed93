"""MQTT: a table's link to the broker, and the clients that follow and command tables."""
