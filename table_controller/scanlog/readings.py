"""A driver's readings as table inputs. Importing this loads `drivers`."""

from dataclasses import asdict

from drivers import readings
from table_controller.contract import inputs


def input_of(reading: readings.Reading, device: str) -> inputs.Input:
    match reading:
        case readings.Scan(payload, position, once):
            return inputs.Scan(payload, device, position, once)
        case readings.NoRead(once):
            return inputs.Scan("NR", device, once=once)
        case readings.Notice(text):
            return inputs.Notice(text, device)
        case readings.Report():
            return inputs.Report(**asdict(reading))
        case readings.Connected():
            return inputs.Link(device, True)
        case readings.Disconnected(reason):
            return inputs.Link(device, False, reason)
