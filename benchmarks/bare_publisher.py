"""The floor for `benchmarks.latency`: pyserial, one durable SQLite commit, paho, nothing else."""

import json
import socket
import sqlite3
import sys

import paho.mqtt.client as paho
import serial


def main(port, broker_port, database, topic):
    db = sqlite3.connect(database)
    db.executescript(
        "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; CREATE TABLE events (event TEXT)"
    )
    for _ in range(1100):  # a WAL that has stopped growing syncs faster: measure the best floor
        with db:
            db.execute("INSERT INTO events VALUES ('')")
    client = paho.Client(paho.CallbackAPIVersion.VERSION2)
    client.on_socket_open = lambda _, __, sock: sock.setsockopt(
        socket.IPPROTO_TCP, socket.TCP_NODELAY, 1
    )
    client.connect("127.0.0.1", int(broker_port))
    client.loop_start()
    scanner, pending = serial.Serial(port), b""
    print("ready", flush=True)
    while True:
        *lines, pending = (pending + scanner.read(scanner.in_waiting or 1)).split(b"\r")
        for line in lines:
            event = json.dumps({"type": "card.dealt", "data": {"card": line.decode()}})
            with db:
                db.execute("INSERT INTO events VALUES (?)", (event,))
            client.publish(topic, event, qos=1)


if __name__ == "__main__":
    main(*sys.argv[1:])
