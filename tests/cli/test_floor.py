import subprocess

from tests.support.controller import COMMAND
from tests.support.ports import free_port
from tests.support.screens import client_of, next_update, updates_from


def test_the_floor_serves_while_the_broker_is_away_and_stops_cleanly(tmp_path):
    command = [*COMMAND, "floor", "--broker", f"mqtt://127.0.0.1:{free_port()}"]
    command += ["--data-dir", str(tmp_path), "--set", "web.floor=127.0.0.1:0"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, **pipes) as floor:
        try:
            url = floor.stdout.readline().split()[-1]
            with client_of(url) as client, updates_from(client, "/live") as news:
                next_update(news, "troubles", lambda news: "no broker answers" in news["broker"])
                floor.terminate()  # with a page still open
                _, messages = floor.communicate(timeout=30)
        finally:
            floor.kill()
    assert floor.returncode == 0
    assert "manager add NAME" in messages
    assert "Traceback" not in messages
