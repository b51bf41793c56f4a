"""Settings of source discovery."""

from pydantic import BaseModel


class DiscoverSettings(BaseModel):
    pass
