"""Points for addresses, from the Base Adresse Nationale's files or its service."""

from kg.sources.geocode.ban import BAN_SOURCE
from kg.sources.geocode.geocoding import commune_centres, geocode

__all__ = ["BAN_SOURCE", "commune_centres", "geocode"]
