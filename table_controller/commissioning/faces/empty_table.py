"""`faces felt`: remembers the table with nothing on it."""

from contextlib import closing
from pathlib import Path

from drivers.camera.capture import CaptureError
from drivers.device import DeviceConfig
from drivers.felt.deck import DeckError
from drivers.felt.reader import read_cards
from drivers.felt.snapshots import frames_of, load_colour_picture
from drivers.felt.storage import EMPTY_TABLE, empty_table_png, load_deck
from table_controller.commissioning.faces.prompting import stills_of
from table_controller.errors import InputError
from table_controller.storage.files import write_file


def remember_empty_table(folder: Path, source: Path | DeviceConfig) -> Path:
    try:
        # An earlier one may be damaged, which is a reason to be here.
        deck = load_deck(folder, with_table=False)
        if isinstance(source, Path):
            picture = load_colour_picture(source)
        else:
            with closing(frames_of(source)) as frames:
                picture = next(stills_of(frames))
        if cards := [found.card for found in read_cards(picture, deck) if found.card]:
            raise InputError(f"the table is not empty: take away {', '.join(cards)}")
        write_file(folder / EMPTY_TABLE, empty_table_png(picture))
    except CaptureError as error:
        raise InputError(
            f"{source if isinstance(source, Path) else 'the camera'}: {error}"
        ) from None
    except DeckError as error:
        raise InputError(str(error)) from None
    return folder / EMPTY_TABLE
