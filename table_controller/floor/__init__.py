"""The floor monitor: every table of a studio, known from its MQTT messages alone."""
