"""Who may press the dealer's buttons, publish for a table, or give which command."""

import re
import shutil
import ssl
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx
import pytest

from table_controller.web.pairings import Pairings
from tests.support.broker import Subscriber, wait_until
from tests.support.controller import AT_ONCE, Run, cli
from tests.support.ports import free_port
from tests.support.screens import (
    PLAYER_WINS,
    BareTable,
    access_for_ana,
    client_of,
    next_update,
    order,
    serving_display,
    sign_in,
    updates_from,
)

ROOT = Path(__file__).parents[2]


def may_deal(client):
    return client.post("/command", json=order("pause")).status_code != 401


def test_the_printed_address_pairs_one_browser_for_good(tmp_path):
    with Run(tmp_path, None, {"web.listen": free_port()}) as table:
        address = table.wait_output(r"Pair +(\S+)")
        with client_of(table.display_url) as dealer, client_of(table.display_url) as other:
            assert not may_deal(dealer)
            assert dealer.get(address, follow_redirects=True).is_success
            other.get(address)
            assert (may_deal(dealer), may_deal(other)) == (True, False)
            other.get(table.wait_output(r"Pair +(\S+)", count=2))
            table.stop()
            table.start()
            assert may_deal(dealer) and may_deal(other)
            assert (
                next(iter(dealer.cookies.values()))
                not in (table.data_dir / "pairings.json").read_text()
            )


def test_a_manager_pairs_a_tablet_and_withdraws_that():
    table = BareTable({"web.listen": 0})
    with serving_display(table, access=access_for_ana()) as server, client_of(server.url) as tablet:
        assert tablet.post("/pairings").status_code == tablet.get("/pairings").status_code == 401
        sign_in(tablet)
        tablet.post("/pairings")
        (paired,) = tablet.get("/pairings").json()
        tablet.delete("/session")
        assert may_deal(tablet) and paired["by"] == "ana"
        assert tablet.delete(f"/pairings/{paired['digest']}").status_code == 401
        sign_in(tablet)
        tablet.delete(f"/pairings/{paired['digest']}")
        tablet.delete("/session")
        assert not may_deal(tablet)


def test_pairings_of_format_1_open(tmp_path):
    shutil.copy(ROOT / "tests/released/2.0.0/pairings.json", tmp_path)
    pairings = Pairings(tmp_path, "t")
    assert pairings.of({pairings.cookie: "a token"}).by == "ana"


@contextmanager
def nginx_before(url, folder):
    """With the shipped configuration."""
    port, pem = free_port(), folder / "web.pem"
    make = "openssl req -x509 -newkey ed25519 -nodes -subj /CN=table -keyout - -out -"
    make += " -addext subjectAltName=IP:127.0.0.1"
    pem.write_bytes(subprocess.run(make.split(), capture_output=True, check=True).stdout)
    site = (ROOT / "deploy/nginx.conf").read_text().replace("443", f"127.0.0.1:{port}")
    site = site.replace("/etc/table-controller", str(folder)).replace("http://127.0.0.1:8090", url)
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    paths = "".join(f"{kind}_temp_path {folder};" for kind in kinds)
    (folder / "nginx.conf").write_text(
        f"daemon off; master_process off; pid {folder}/pid; events {{}}"
        f"http {{ access_log off; {paths}\n{site} }}"
    )
    program = shutil.which("nginx") or "/usr/sbin/nginx"
    with subprocess.Popen([program, "-e", "stderr", "-c", folder / "nginx.conf"]) as nginx:
        trust = ssl.create_default_context(cafile=pem)
        try:
            with client_of(f"https://127.0.0.1:{port}", verify=trust) as client:
                wait_until(lambda: _answers(client))
                yield client
        finally:
            nginx.terminate()


def _answers(client):
    with suppress(httpx.ConnectError):
        return client.get("/").is_success


def test_behind_nginx_pages_work_and_nobody_deals_unpaired_or_locks_others_out(tmp_path):
    table = BareTable({"web.listen": 0})
    with (
        serving_display(table, access=access_for_ana()) as server,
        nginx_before(server.url, tmp_path) as client,
    ):
        assert not may_deal(client)
        paired = client.get(server.pairing_url.removeprefix(server.url))
        assert "Secure" in paired.headers["set-cookie"] and may_deal(client)
        with updates_from(client, "/live") as news:
            assert next_update(news, "table")["state"]["incident"]
        assert [sign_in(client, "eve").status_code for _ in range(6)] == [401] * 5 + [429]
        with ThreadPoolExecutor(30) as pool:
            assert all(pool.map(lambda _: sign_in(client).is_success, range(30)))
        for headers in ({"sec-fetch-site": "same-site"}, {"origin": "https://127.0.0.12:443"}):
            assert client.post("/command", json=order("round"), headers=headers).status_code == 403


def test_on_the_embedded_broker_only_the_table_speaks_on_its_topics(tmp_path):
    stem = "studio/v1/table-1"
    with Run(tmp_path, None, AT_ONCE) as table, Subscriber(table.broker_url) as heard:

        def with_a_will(client):
            client.will_set(f"{stem}/status", b"forged", retain=True)

        with Subscriber(table.broker_url, prepare=with_a_will) as other:
            for name in ("events", "resent", "state", "roads", "status", "replies", "picture"):
                other.publish(f"{stem}/{name}", b"forged", retain=True)
            other.client.socket().close()
        assert cli("send", "note", "secret", "--broker", table.broker_url).stdout == "accepted\n"
        table.scan(*PLAYER_WINS)
        heard.wait_event("round.result")
        with Subscriber(table.broker_url) as later:
            later.wait_for("status", status="online")
        for message in heard.messages + later.messages:
            assert message.payload != b"forged" and not message.topic.endswith("commands")
        assert not re.search("mqtt://.*@", table.output)


def test_a_key_gives_only_its_commands_and_send_reaches_each_table(tmp_path, broker):
    (key := tmp_path / "video.key").write_text("the video system's own key")
    keys = {"keys.video.file": key, "keys.video.commands": '["video-lost"]'}
    with (
        Run(tmp_path / "a", broker.url, keys | {"table.id": "a"}),
        Run(tmp_path / "b", broker.url, keys | {"table.id": "b"}),
    ):
        send = ["send", "--broker", broker.url, "--set", f"keys.video.file={key}"]
        sent = cli(*send, "video-lost", "--table", "a", "--table", "b")
        assert (sent.returncode, sent.stdout) == (0, "a: accepted\nb: accepted\n")
        sent = cli(*send, "pause", "--table", "a", "--table", "c")
        assert "a: refused: the key video may give only: video-lost\nc: failed" in sent.stdout
        assert sent.returncode == 2


@pytest.mark.parametrize(("commands", "cause"), [("video-lots", "video-lost"), ("void", "manager")])
def test_a_keys_commands_are_checked(tmp_path, commands, cause):
    (key := tmp_path / "key").write_text("the video system's own key")
    sets = ["--set", f"keys.v.file={key}", "--set", f'keys.v.commands=["{commands}"]']
    assert cause in cli("send", "pause", *sets).stderr


@pytest.mark.parametrize(
    "words",
    [
        "history --shoe 1 --shoe=2",
        "send pause --broker mqtt://127.0.0.1:1 --broker mqtt://127.0.0.1:2",
        "manager list --config a --config b",
    ],
)
def test_an_option_that_cannot_act_twice_is_refused(words):
    refused = cli(*words.split())
    assert refused.returncode == 2 and "only once" in refused.stderr
