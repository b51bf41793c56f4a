"""Settings of the web server."""

from pydantic import BaseModel


class ServerSettings(BaseModel):
    pass
