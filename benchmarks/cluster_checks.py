"""What RabbitMQ's ways with retained messages and queues could break, tried on three real nodes.

python -m benchmarks.cluster_checks
"""

import subprocess
import tempfile
import threading
import time
from pathlib import Path

from table_controller import Consumer
from table_controller.mqtt.keys import KEY_VARIABLE
from tests.support.broker import PATIENCE, Subscriber, wait_until
from tests.support.controller import AT_ONCE, COMMAND, Run
from tests.support.rabbitmq import RabbitCluster

NATURAL = ("9S", "2D", "KH", "5C")
KEY = {KEY_VARIABLE: "a key for the benchmark"}
DEPARTURES = 100


def a_consumer_with_positions_catches_up_with_an_idle_table(table, heard, url, folder):
    table.scan(*NATURAL)
    result = heard.wait_event("round.result")
    with Consumer(url, positions={"table-1": (result["stream"], 1)}) as consumer:
        assert result in consumer.events(PATIENCE)


def monitor_shows_an_idle_table(table, heard, url, folder):
    notes = folder / "notes"
    with notes.open("w") as file:
        monitor = subprocess.Popen([*COMMAND, "monitor", "--broker", url], stderr=file)
    try:
        wait_until(lambda: "table-1 is online" in notes.read_text(), notes.read_text)
    finally:
        monitor.terminate()
        monitor.wait()


def subscribers_that_leave_cause_no_fault(table, heard, url, folder):
    def come_and_go():
        for _ in range(DEPARTURES):
            with Consumer(url):
                pass

    visits = threading.Thread(target=come_and_go)
    visits.start()
    while visits.is_alive():
        count = len(heard.events("dealer.changed"))
        table.type(*["dealer ana"] * 20)
        heard.wait_event("dealer.changed", count + 20)
    assert not [status for status in heard.bodies("status") if status.get("fault")]
    assert "Events wait" not in table.output, table.output


def of_two_controllers_with_one_id_one_stops(table, heard, url, folder):
    with Run(folder / "second", url, AT_ONCE, env=KEY) as second:
        wait_until(lambda: "another controller is running" in table.output + second.output)


CHECKS = (
    a_consumer_with_positions_catches_up_with_an_idle_table,
    monitor_shows_an_idle_table,
    subscribers_that_leave_cause_no_fault,
    of_two_controllers_with_one_id_one_stops,
)


def main():
    with tempfile.TemporaryDirectory() as name, RabbitCluster(name) as cluster:
        folder, (first, second, _) = Path(name), (node.url for node in cluster.nodes)
        with Subscriber(first) as heard, Run(folder, first, AT_ONCE, env=KEY) as table:
            for check in CHECKS:
                began = time.monotonic()
                check(table, heard, second, folder)
                print(f"{time.monotonic() - began:5.1f} s  {check.__name__.replace('_', ' ')}")


if __name__ == "__main__":
    main()
