"""No public name may ever go. Run as a module, this adds today's new names to the stored list."""

import dataclasses
import inspect
import json
from pathlib import Path

import typer

import table_controller
from table_controller.api import EXAMPLES
from table_controller.cli.main import build_app
from table_controller.codes.tables import NAMED
from table_controller.game.bets import BETS
from table_controller.scanlog.lines import DIRECTIVES
from table_controller.scanlog.spelling import AT_LINES
from table_controller.settings.catalogue import catalogue
from table_controller.settings.model import Settings
from table_controller.table.commands.vocabulary import BARCODES, COMMANDS
from table_controller.testing import plugin

STORED = Path(__file__).with_name("public_surface.txt")
ASYNCAPI = Path(__file__).parent.parent / "docs/asyncapi.json"


def command_line():
    app = typer.main.get_command(build_app())
    yield from (f"cli {flag}" for parameter in app.params for flag in parameter.opts)
    groups = {name: getattr(each, "commands", {}) for name, each in app.commands.items()}
    inner = {f"{name} {word}": each for name in groups for word, each in groups[name].items()}
    for name, command in {**app.commands, **inner}.items():
        yield f"cli {name}"
        for parameter in command.params:
            yield from (f"cli {name} {flag}" for flag in parameter.opts if flag.startswith("-"))


def choices(schema):
    """Every fixed value that a field's schema allows."""
    yield from schema.get("enum", [schema["const"]] if "const" in schema else [])
    for inner in [*schema.get("anyOf", []), *schema.get("oneOf", [])]:
        yield from choices(inner)


def fields(kind, schemas):
    for name, schema in schemas.items():
        for field, inner in schema.get("properties", {}).items():
            yield f"{kind} {name}.{field}"
            yield from (f"{kind} {name}.{field} = {value}" for value in choices(inner))


def mqtt():
    document = json.loads(ASYNCAPI.read_text())
    yield from (f"topic {name}" for name in document["channels"])
    yield from (f"message {name}" for name in document["components"]["messages"])
    yield from fields("field", document["components"]["schemas"])


def settings():
    yield from (f"setting {key}" for key in catalogue())
    yield from (
        line for line in fields("setting", Settings.model_json_schema()["$defs"]) if "=" in line
    )
    yield from {
        f"bet {name} pays {way.name}"
        for name, bet in BETS.items()
        for way in bet.ways
        if way.name != "push"
    }
    yield from (f"codes {name}" for name in NAMED)


def scan_logs():
    yield from (
        f"command {usage}"
        for rule in COMMANDS.values()
        for usage in (rule.usage, rule.longer)
        if usage
    )
    yield "command undo PLACE"  # a shorter form of `undo PLACE CARD`
    yield from (f"barcode {code}" for code in BARCODES)
    yield from (f"log @{name}" for name in DIRECTIVES)
    yield from (
        f"log @{name} {field}"
        for name, kind in AT_LINES.items()
        for field in kind.__struct_fields__
    )
    yield from (f"example {path.stem}" for path in EXAMPLES.glob("*.log"))


def arguments(name, function):
    yield f"python {name}"
    for place, parameter in enumerate(inspect.signature(function).parameters.values()):
        by_place = parameter.kind is not parameter.KEYWORD_ONLY
        yield f"python {name}({f'{place}: ' * by_place}{parameter.name})"


def python():
    for name in table_controller.__all__:
        thing = getattr(table_controller, name)
        if inspect.isclass(thing) and (
            issubclass(thing, Exception) or dataclasses.is_dataclass(thing)
        ):
            yield f"python {name}"
        else:
            yield from arguments(name, thing)
        members = {**thing.__annotations__, **vars(thing)} if inspect.isclass(thing) else {}
        for member, value in members.items():
            if not member.startswith("_"):
                path = f"{name}.{member}"
                yield from (
                    arguments(path, value) if inspect.isfunction(value) else [f"python {path}"]
                )
    yield from (f"fixture {name}" for name in ("replay_log", "live_table") if hasattr(plugin, name))


def today():
    return {*command_line(), *mqtt(), *settings(), *scan_logs(), *python()}


def stored():
    return set(STORED.read_text().splitlines())


def test_no_public_name_has_gone():
    assert stored() - today() == set()


def test_every_public_name_is_on_the_list():
    assert today() - stored() == set(), "if they are meant: python -m tests.test_public_surface"


if __name__ == "__main__":
    STORED.write_text("".join(f"{name}\n" for name in sorted(stored() | today())))
