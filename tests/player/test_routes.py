from decimal import Decimal

from table_controller.player.routes import PAGES_A_PLAYER
from tests.support.broker import Subscriber
from tests.support.screens import (
    BANKER_WINS,
    PASSWORD,
    client_of,
    next_update,
    sign_in,
    updates_from,
)
from tests.support.stub_table import event_of

WINDOW = "/live?page=one&table=table-1"


def code_of(response):
    return response.json()["code"]


def test_a_player_joins_signs_in_and_stays_signed_in_through_a_restart(casino):
    form = {"name": " Zoë", "password": PASSWORD}
    with client_of(casino.url) as client:
        assert (
            code_of(client.post("/players", json=form | {"password": "short"}))
            == "bad_account_password"
        )
        assert code_of(client.post("/players", json=form | {"name": "<b>"})) == "bad_account_name"
        assert client.post("/players", json=form).status_code == 200
        assert code_of(client.post("/players", json=form | {"name": "ZOË"})) == "player_name_taken"
        casino.restart()
        assert client.get("/player").json() == "zoë"
        with updates_from(client, "/live?page=one") as news:
            assert next_update(news, "me")["balance"] == "1000"
            stolen = dict(client.cookies)
            client.delete("/player")
            assert next_update(news, "signed_out") is None
        client.cookies = stolen
        assert client.get("/cashier").status_code == 401
        assert client.post("/player", json=form).status_code == 200
        guesses = [client.post("/player", json=form | {"password": "wrong"}) for _ in range(6)]
        assert [guess.status_code for guess in guesses] == [401] * 5 + [429]


def test_the_cashier_takes_only_proper_amounts_and_each_request_once(casino):
    ada = casino.player()
    for amount in ("0", "0.00", "-5", "1e3", "NaN", "0.001", "٣", 5, "5\n"):
        assert ada.send("/cashier", kind="deposit", amount=amount).status_code == 400
    assert code_of(ada.send("/cashier", kind="deposit", amount="100000.01")) == "over_cashier_limit"
    assert (
        code_of(ada.send("/cashier", kind="withdrawal", amount="1000.01"))
        == "withdrawal_not_covered"
    )
    for _ in range(2):
        assert ada.send("/cashier", kind="withdrawal", amount="0.10", request="same").is_success
    assert casino.balance() == Decimal("999.9")
    assert [row["amount"] for row in ada.client.get("/cashier").json()] == ["-0.10", "1000"]


def test_each_player_has_only_their_own_bets_history_and_support(casino):
    table, ada, bob = casino.table(), casino.player(), casino.player("bob")
    round_id = table.open_round()
    for player in (ada, bob):
        assert player.bet(round_id, {"banker": "10"}, request="same").is_success
    assert bob.bet(round_id, None, player="ada").is_success
    assert code_of(bob.bet(round_id, None)) == "no_bet_to_undo"
    assert ada.send("/chat", room="support:ada", text="a secret").is_success
    assert bob.send("/chat", room="support:ada", text="hello").status_code == 404
    table.deal(BANKER_WINS)
    casino.wait_for_balance(Decimal("1009.5"))
    assert (len(ada.history()["tickets"]), bob.history()["tickets"]) == (1, [])
    assert ada.history(until=1)["tickets"] == ada.history(before=round_id)["tickets"] == []
    with bob.client.stream("GET", f"{WINDOW}&lobby") as response:
        first = next(response.iter_lines())
    assert "table-1" in first and "secret" not in first and "support:ada" not in first
    for path in ("/staff/live", "/staff/waiting"):
        assert bob.client.get(path).status_code == 401
    assert bob.send("/staff/block", name="ada", is_blocked=True).status_code == 401
    assert bob.send("/staff/chat", room="support:ada", text="hello").status_code == 401
    assert bob.client.request("DELETE", "/staff/chat", json={"number": 1}).status_code == 401


def test_players_are_not_told_what_an_incident_says_and_staff_are_told_of_waiting_stakes(casino):
    table, ada = casino.table(), casino.player()
    round_id = table.open_round()
    ada.bet(round_id, {"tie": "7"})
    with updates_from(ada.client, WINDOW) as news:
        table.scan("9S")
        paused = next_update(news, "table", lambda view: view["felt"]["notice_code"])
        assert paused["seconds_left"] == 0
        assert "incident" not in str(paused) and "9S" not in str(paused)
        table.stop()
        next_update(news, "table", lambda view: not view["is_online"])
    with client_of(casino.url) as staff:
        sign_in(staff)
        assert staff.get("/staff/waiting").json() == [{"round_id": round_id, "staked": "7"}]


def test_the_guards_and_limits_hold(casino):
    ada = casino.player()
    client = ada.client
    assert client.get("/", headers={"host": "elsewhere.example"}).status_code == 403
    assert (
        client.post("/cashier", headers={"origin": "http://elsewhere.example"}).status_code == 403
    )
    assert "media-src 'self';" in client.get("/").headers["content-security-policy"]
    assert ada.send("/chat", room="support:ada", text="x" * 5000).status_code == 413
    assert client.get("/live?page=one" + "&table=t" * 5).status_code == 400
    assert code_of(ada.bet("nowhere.s.1.1", {"tie": "1"})) == "table_not_heard"
    for text in ("x" * 301, " ", "\x1b[2J"):
        assert code_of(ada.send("/chat", room="support:ada", text=text)) == "bad_chat_message"
    said = [ada.send("/chat", room="support:ada", text="hi", request="same") for _ in range(4)]
    assert said[0].is_success and said[-1].status_code == 429
    assert len(casino.play.visit(lambda own: own.chat.lines("support:ada"))) == 1
    pages = [casino.enter_context(client.stream("GET", WINDOW)) for _ in range(PAGES_A_PLAYER)]
    lines = [page.iter_lines() for page in pages]
    assert all(map(next, lines)) and code_of(client.get(WINDOW)) == "too_many_windows"
    assert any(client.get("/cashier").status_code == 429 for _ in range(1000))


def test_one_table_that_talks_nonsense_stops_no_other(casino, caplog):
    table, wire = casino.table(), casino.enter_context(Subscriber(casino.broker.url))
    sound = table.state | {"stream": "s", "sequence": "0" * 12, "phase": "betting"}
    for fields in ({"limits": 7}, {"closes_at": "soon"}, {"round_id": {}}, {}):
        wire.publish("studio/v1/odd/state", sound | fields)
    wire.publish("studio/v1/odd/roads", {})
    kinds = ("round.opened", "round.resumed", "round.result", "round.voided")
    for number, kind in enumerate(kinds, 1):
        data = {"seconds": 0, "round_id": []}
        wire.publish("studio/v1/odd/events", event_of(number, "s", "odd", type=kind, data=data))
    assert casino.player().bet(table.open_round(), {"tie": "1"}).is_success
    assert "odd takes no bets" in caplog.text and not casino.play.following.done()
