"""Settings of the registry and the geocoder."""

from pydantic import BaseModel


class RegistrySettings(BaseModel):
    pass
