"""Settings of the broker and of the keys that sign commands: `mqtt.*`, `keys.NAME.*`."""

from pathlib import Path
from typing import Literal

from pydantic import Field

from table_controller.settings.section import Section


class MqttSettings(Section):
    url: str = Field("embedded", description="`mqtt://` or `mqtts://`, or `embedded`.")
    prefix: str = Field("studio/v1", description="The first levels of every topic.")


class KeySettings(Section):
    file: Path = Field(description="The file that holds the key.")
    role: Literal["dealer", "manager"] = Field("dealer", description="The rights that it gives.")
