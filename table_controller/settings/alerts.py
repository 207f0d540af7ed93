"""Settings of the floor monitor's alerts: `alerts.*`."""

from pydantic import Field, field_validator

from table_controller.settings.section import Section


class AlertsSettings(Section):
    urls: tuple[str, ...] = Field(
        (),
        max_length=20,
        repr=False,  # they hold passwords and tokens
        description="Apprise URLs to which `floor` sends trouble. They hold secrets.",
    )
    after_seconds: float = Field(
        300,
        ge=0,
        le=86_400,
        description="Trouble that lasts is told again each time this has passed. 0 is never.",
    )

    @field_validator("urls", mode="before")
    @classmethod
    def _one_or_many(cls, urls: object) -> object:
        return [urls] * bool(urls.strip()) if isinstance(urls, str) else urls
