"""A pytest plugin for Windows. It skips each test that itself asks for what Windows lacks.

So no list of portable tests is kept. Where the product asks for such a thing, the test fails.
"""

import inspect
import os
import re
import signal
import socket
import sys
from pathlib import Path
from types import ModuleType

import pytest

TESTS = Path(__file__).parent.parent
NOT_IN_WINE = "CM_MapCrToWin32Err"
UNIX_MODULES = {"evdev", "fcntl", "grp", "pty", "pwd", "resource", "termios"}

# Test support imports this for its pty scanner, which most of its users never open.
sys.modules["tty"] = ModuleType("tty")


@pytest.fixture(autouse=True)
def without_file_modes(request):
    if re.search(r"\b(st_mode|chmod)\b", inspect.getsource(request.function)):
        pytest.skip("needs Unix's file modes")


@pytest.fixture(autouse=True)
def private_application_data(tmp_path_factory, monkeypatch):
    """Windows has no use for the XDG variables, which keep the tests apart elsewhere."""
    monkeypatch.setenv("WIN_PD_OVERRIDE_LOCAL_APPDATA", str(tmp_path_factory.mktemp("appdata")))


def lacking(error):
    """What a test's own code asked for in vain, if that is why it failed."""
    if isinstance(error, AttributeError) and NOT_IN_WINE in str(error):
        return "the list of COM ports, which Wine lacks"
    frame = error.__traceback__
    while frame and frame.tb_next:
        frame = frame.tb_next
    if not frame or not Path(frame.tb_frame.f_code.co_filename).is_relative_to(TESTS):
        return None
    if isinstance(error, ModuleNotFoundError) and error.name in UNIX_MODULES:
        return error.name
    if isinstance(error, AttributeError) and error.obj in (os, signal, socket):
        return f"{error.obj.__name__}.{error.name}"
    if isinstance(error, AssertionError) and " is not installed" in str(error):
        return str(error).partition(" is not installed")[0]
    return None


def skip_if_lacking(report, error):
    if error and (what := lacking(error)):
        report.outcome, report.longrepr = "skipped", (__file__, 0, f"needs {what}")
    return report


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(call):
    return skip_if_lacking((yield), call.excinfo and call.excinfo.value)


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    report = yield
    error = report.call.excinfo and report.call.excinfo.value
    return skip_if_lacking(report, error and (error.__cause__ or error))
