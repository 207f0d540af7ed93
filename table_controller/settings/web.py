"""Settings of the screens: `web.*`."""

from pydantic import Field

from table_controller.settings.section import Section


class WebSettings(Section):
    listen: str = Field("127.0.0.1:8080", description="The dealer display; `off` disables it.")
