"""Fuzzes the device parsers with atheris, which is not a dependency: pip install atheris

    python -m benchmarks.fuzz_parsers [--seconds 600] [PARSER ...]

An input that breaks a promise in tests/support/parsers.py is saved in --findings.
"""

import argparse
import re
import subprocess
import sys
import tempfile
from pathlib import Path

PAUSE = b"\xfd\xfd"  # in an input, stands for silence on the line
NAMES = ["serial", "serial-ack", "ssi", "angel-eye", "bee-tek", "keyboard"]


def with_good_checksum(name, body):
    """Mutation alone seldom passes a checksum, and would leave the code behind it untried."""
    if name == "ssi":
        body = bytes([min(len(body) + 1, 255)]) + body[:254]
        return body + (-sum(body) & 0xFFFF).to_bytes(2, "big")
    check = 3
    for byte in body:
        check ^= byte
    return b"\x05%b\x03%02X" % (body, check)


def fuzz(name, seconds, findings):
    import atheris

    with atheris.instrument_imports(include=["drivers"]):
        from tests.support.parsers import PARSERS, Promises, messages_of

        promises = Promises(name)

    def check(data):
        cuts, stream = data[:4], data[4:]
        if name in ("ssi", "angel-eye"):
            stream = re.sub(rb"\{([^}]*)\}", lambda body: with_good_checksum(name, body[1]), stream)
        promises.check(stream.split(PAUSE), cuts)

    messages = messages_of(PARSERS[name]["driver"])
    seeds = [
        *messages,
        PAUSE.join(messages),
        b"{1D\x81\x91}{2G\x90}",
        b"{\xf3\0\2\3S}{\xf3\0\1\3A}",
    ]
    with tempfile.TemporaryDirectory() as corpus:
        for number, seed in enumerate(seeds):
            Path(corpus, str(number)).write_bytes(b"\1\3\5\7" + seed)
        limits = [f"-max_total_time={seconds}", "-max_len=1500", "-timeout=60", "-seed=1"]
        report = ["-print_final_stats=1", f"-artifact_prefix={findings / name}-"]
        atheris.Setup([sys.argv[0], corpus, *limits, *report], check)
        atheris.Fuzz()


def main():
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("parsers", nargs="*", default=NAMES, metavar="PARSER")
    arguments.add_argument("--seconds", type=int, default=600)
    arguments.add_argument("--findings", type=Path, default=Path(tempfile.gettempdir()))
    arguments.add_argument("--in-process", action="store_true", help=argparse.SUPPRESS)
    options = arguments.parse_args()
    if options.in_process:
        fuzz(options.parsers[0], options.seconds, options.findings)
    failed = False
    for name in options.parsers:
        # libFuzzer ends the process that it runs in.
        command = [sys.executable, "-m", __spec__.name, name, "--in-process"]
        command += [f"--seconds={options.seconds}", f"--findings={options.findings}"]
        run = subprocess.run(command, capture_output=True, text=True, errors="replace")
        inputs = re.search(r"number_of_executed_units: (\d+)", run.stderr)
        verdict = "no finding" if run.returncode == 0 else (run.stdout + run.stderr[-1500:])
        print(f"{name:12} {int(inputs[1]) if inputs else 0:>10,} inputs  {verdict}", flush=True)
        failed |= run.returncode != 0
    sys.exit(int(failed))


if __name__ == "__main__":
    main()
