"""Runs a set-up command as a technician does: at once, or answering its prompts."""

import subprocess
from contextlib import contextmanager

from typer.testing import CliRunner

from table_controller.cli.main import build_app
from tests.support.controller import COMMAND


def invoke(command, *arguments):
    """In this process, which is quicker. An InputError is raised, not printed."""
    words = [command, *map(str, arguments)]
    return CliRunner().invoke(build_app(command), words, catch_exceptions=False)


@contextmanager
def prompting(*arguments):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([*COMMAND, *map(str, arguments)], text=True, **pipes) as process:
        try:
            yield process
        finally:
            process.kill()


def read_until(stream, words):
    lines = []
    for line in stream:
        lines.append(line)
        if words in line:
            return line
    raise AssertionError(f"it ended without saying {words!r}:\n{''.join(lines)}")
