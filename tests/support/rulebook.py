"""Writes docs/rulebook.md from the table's rows, and its grids by running the table.

python -m tests.support.rulebook
"""

from pathlib import Path

from table_controller.contract.inputs import Broker, Link, Scan, Stall, Start, Takeover
from table_controller.table.commands.vocabulary import BARCODE_PREFIX, BARCODES, COMMANDS
from table_controller.table.doubts import DOUBTS
from table_controller.table.incidents import INCIDENTS
from table_controller.table.moments import MOMENTS, moment_of
from table_controller.words import say
from tests.support.dealing import Dealing

PAGE = Path(__file__).parents[2] / "docs/rulebook.md"
ARGUMENTS = {
    "call": "9/2 7/2",
    "dropped": "1",
    "dealer": "Mia",
    "enter": "3C",
    "void": "1",
    "note": "checked",
    "shuffler": "Tom",
}
EVERY_COMMAND = {
    f"{name} {offer}".strip(): f"{name} {offer or ARGUMENTS.get(name, '')}".strip()
    for name, rule in COMMANDS.items()
    for offer in rule.offers
}


def table(**settings):
    given = {key.replace("_", ".", 1): value for key, value in settings.items()}
    return Dealing({"rounds.open": "dealer", **given})


def witnessed(cards):
    floor = Dealing({"rounds.open": "dealer", "devices.shoe.role": "witness"})
    return floor.to_dealing().scan(cards, device="shoe")


def shoe_dealing():
    return table().to_dealing().report("draw", hand="player", position=1, card="9S")


AT_MOMENT = {
    "shoe_ready": lambda: table(rounds_open="first-card"),
    "no_shoe": lambda: table().play().do("end-shoe").wait(3),
    "burning": lambda: table(game_burn="first-card").do("shoe"),
    "idle": lambda: table().do("shoe"),
    "card_opens": lambda: table(rounds_open="first-card").do("shoe"),
    "bets_untimed": lambda: table(rounds_open="first-card").do("round"),
    "bets_sealing": lambda: table(rounds_early_cards="seal").do("round").scan("9S"),
    "bets_timed": lambda: table().do("round"),
    "card_owed": lambda: table(rounds_confirm="call").play("9S"),
    "shoe_deals": shoe_dealing,
    "result_waits": lambda: table(rounds_confirm="call").play(),
    "result_fresh": lambda: table().play(),
    "after_result": lambda: table().play().wait(3),
}
IN_TROUBLE = {
    "overdraw": {
        "result waiting": lambda: table(rounds_confirm="always").play().scan("4H"),
        "result published": lambda: table().play().scan("4H"),
    },
    "underdraw": {"": lambda: table().play("9S 2D").do("round")},
    "card_timeout": {"": lambda: table().play("9S 2D").wait(20)},
    "early_card": {
        "bets open": lambda: table().do("round").scan("9S"),
        "no round": lambda: table().scan("9S"),
    },
    "card_after_last_hand": {"": lambda: table().do("cut").play().wait(3).scan("4H")},
    "defective_barcode": {"": lambda: table().play("9S 2D NR NR NR")},
    "impossible_card": {"": lambda: table(game_decks=1).play("9S 2D 9S")},
    "misplaced_card": {"": lambda: table().play("9S").scan("2D", position="player-2")},
    "device_disagrees": {"": lambda: shoe_dealing().report("result", winner="tie")},
    "device_error": {"": lambda: shoe_dealing().report("lost_frame")},
    "device_lost": {"": lambda: table().play("9S 2D").tell(Link("scanner", False))},
    "restarted": {"": lambda: table().play("9S 2D").reload().tell(Start(), 60)},
    "manual": {"": lambda: table().play("9S 2D").do("pause")},
    "witness_disagrees": {"": lambda: witnessed("9S 2D KH 4C").scan("9S 2D KH 5C")},
    "stalled": {"": lambda: table().to_dealing().tell(Stall(2000), 1)},
    "close_unheard": {
        "": lambda: table(rounds_open="first-card").do("round").tell(Broker(False)).scan("9S")
    },
    "call_disagrees": {
        "first": lambda: table(rounds_confirm="call").play().do("call 8/2 7/2"),
        "second": lambda: (
            table(rounds_confirm="call").play().do("call 8/2 7/2", "resume", "call 8/2 7/2")
        ),
    },
    "hand_repeats": {"": lambda: table(rounds_confirm="irregular").play().play()},
    "takeover": {"": lambda: table().tell(Takeover(("old",), "t.old.3.7", unfinished=True))},
}


def staged(moment):
    floor = AT_MOMENT[moment]()
    assert moment_of(floor.table.state) == moment
    return floor


def what_a_card_does(moment):
    floor = staged(moment)
    before = len(floor.events)
    floor.tell(Scan("4H"))
    if floor.incident:
        return f"incident `{floor.incident}`"
    return code(floor.types[before:]) or "It is sealed, with no event."


def what_a_command_does(moment, text):
    floor = staged(moment)
    if floor.say(text):
        return ""
    return f"`{floor.incident}`" if floor.incident else "yes"


def closers(kind):
    for case, stage in IN_TROUBLE[kind].items():
        incident = stage().state["incident"]
        assert incident["kind"] == kind
        yield f"{case.capitalize()}: " * bool(case) + code(incident["commands"])


def code(names):
    return ", ".join(f"`{name}`" for name in names)


def grid(head, rows):
    lines = [head, ["---"] * len(head), *rows]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def commands_grid(who):
    names = [name for name in EVERY_COMMAND if COMMANDS[name.split()[0]].who == who]
    return grid(
        ["moment", *(f"`{name}`" for name in names)],
        [
            [f"`{moment}`", *(what_a_command_does(moment, EVERY_COMMAND[name]) for name in names)]
            for moment in MOMENTS
        ],
    )


def command_row(name, rule):
    own = [each for each in BARCODES if f"{each}-".startswith(f"{BARCODE_PREFIX}{name}-".upper())]
    scope = {"round": "must name it", "moment": "may name it", "table": "need not"}[rule.scope]
    return [
        code(filter(None, (rule.usage, rule.longer))).replace("|", "\\|"),
        rule.who,
        f"{rule.meaning}.",
        code(own) if len(own) < 5 else f"{code(own[:2])} and so on",
        scope,
    ]


def question(code):
    parts = (say(f"question.{code}.{part}", card="8C", count=2) for part in ("why", "ask"))
    return " ".join(parts).strip()


def text():
    moments = [[f"`{name}`", means, what_a_card_does(name)] for name, means in MOMENTS.items()]
    commands = [command_row(name, rule) for name, rule in COMMANDS.items()]
    incidents = [
        [
            f"`{kind}`",
            say(f"incident_meaning.{kind}"),
            ". ".join(closers(kind)),
            code(row.gives_way_to),
        ]
        for kind, row in INCIDENTS.items()
    ]
    doubts = [
        [f"`{name}`", say(f"doubt_meaning.{name}"), question(row.asks), code(row.heeded_by)]
        for name, row in DOUBTS.items()
    ]
    return f"""\
# The rulebook

This page is generated from the table's own rules, and its grids by running the table. A test fails
when it is out of date. [Incidents](incidents.md) says what staff should do, and
[Architecture](architecture.md#words) explains the words.

## What a card does at each moment

A table is always at one of these moments. The last column is what comes of a good card, if the
table is not held. A held table turns every card away. Between rounds, a card that is read at the
position `burn` is burned.

{grid(["moment", "meaning", "a card"], moments)}

At `shoe_ready` the card starts the shoe, and then counts as at the moment that follows. The row
shows a `first-card` table with no burn.

## Commands

A manager may give the dealer's commands too. The last column says whether a
[command over MQTT](commands.md) names the round or the incident that its sender saw.

{grid(["command", "who", "meaning", "barcodes", "the round"], commands)}

## Which commands are taken at which moment

An empty cell is a refusal, which changes no card and says why. An incident's name means that the
command holds the table. Each row is an open table's first shoe, before the cutting card, and `void`
names its first round. The table takes calls: under any other `rounds.confirm`, `confirm` takes the
place of `call` at `result_waits`.

{commands_grid("dealer")}

`state.commands` lists the dealer's commands that are taken, but not those that would only open an
`underdraw`.

{commands_grid("manager")}

## Incidents

An incident holds the table until one of its commands is given. The commands here are those of a
typical case, and `incident.commands` always has those of the moment. Only one incident is open at a
time: a second cause opens none, unless the first gives way to it.

{grid(["kind", "cause", "closed by", "gives way to"], incidents)}

While a hand has no result, `rescan` is also taken in an incident that it does not close. It takes
the cards back, and the incident stays for the manager.

An incident that an electronic shoe reports, or its silence, ends by itself when the shoe goes on.

## Doubts

Doubts change nothing under `rounds.confirm = "call"`, where every hand needs a second source.
Otherwise a hand with a doubt waits for the dealer's `confirm`, if the last column has the setting.
A hand with none is clean. `rescan` clears a hand's doubts, and leaves `rescanned`. What happens
between rounds falls on the next hand only where no betting clock comes first.

{grid(["doubt", "cause", "the dealer is asked", "`rounds.confirm`"], doubts)}
"""


if __name__ == "__main__":
    PAGE.write_text(text(), encoding="utf-8")
