"""Settings of the felt camera's pictures: `pictures.*`."""

from pydantic import Field

from table_controller.settings.section import Section


class PicturesSettings(Section):
    days: float = Field(
        30, ge=0, le=3650, description="How long a round's picture is kept. 0 keeps none."
    )
    megabytes: float = Field(
        4000, ge=0, le=1_000_000, description="Beyond this size in all, the oldest are deleted."
    )
