"""Settings of the registry and the geocoder."""

from typing import Literal

from pydantic import BaseModel, Field

DATA_GOUV = "https://www.data.gouv.fr/datasets/r/"


class RegistrySettings(BaseModel):
    registry_route: Literal["auto", "search", "stock"] = Field(
        "auto", description="Where an area's firms come from: Recherche d'entreprises, the stock files, or by its size."
    )
    registry_small_area: int = Field(
        300_000, ge=0, description="Inhabitants up to which an area is read from Recherche d'entreprises."
    )
    registry_search_url: str = Field(
        "https://recherche-entreprises.api.gouv.fr/search", description="Recherche d'entreprises."
    )
    registry_search_rate: int = Field(6, ge=1, description="Requests a second to Recherche d'entreprises; it allows 7.")
    registry_search_cap: int = Field(10_000, ge=25, description="Results beyond which a query must be split.")
    stock_units_url: str = Field(
        DATA_GOUV + "350182c9-148a-46e0-8389-76c2ec1374a3", description="SIRENE's stock of legal units, as Parquet."
    )
    stock_establishments_url: str = Field(
        DATA_GOUV + "a29c1297-1f92-4e2a-8f6b-8c902ce96c5f", description="SIRENE's stock of establishments, as Parquet."
    )
    ban_url: str = Field(
        "https://adresse.data.gouv.fr/data/ban/adresses/latest/csv/adresses-{department}.csv.gz",
        description="A department's file in the Base Adresse Nationale.",
    )
    ban_download_from: int = Field(
        200, ge=1, description="Addresses to place in a department from which its BAN file is downloaded."
    )
    ban_refresh_days: float = Field(30, ge=0, description="Days before a downloaded BAN file is checked for changes.")
    geocoder_url: str = Field("https://data.geopf.fr/geocodage", description="The national geocoder.")
    geocoder_min_score: float = Field(0.5, ge=0, le=1, description="Lowest score accepted from the national geocoder.")
