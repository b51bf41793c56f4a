"""Settings of the web server and of the SPARQL endpoint."""

from typing import Annotated

from pydantic import BaseModel, Field, field_validator
from pydantic_settings import NoDecode


class ServerSettings(BaseModel):
    host: str = Field("127.0.0.1", description="Address that the server listens on.")
    port: int | None = Field(None, ge=0, le=65535, description="Default: that of a loopback base URI, else 8000.")
    public: bool = Field(False, description="Behave as a public server, even on loopback.")
    proxies: int = Field(0, ge=0, description="Reverse proxies in front, whose X-Forwarded-* headers are believed.")
    access_log: bool = Field(True, description="Log each request on standard error.")
    rate_limit: int | None = Field(
        None, ge=0, description="Requests a minute from one address; 0 is no limit. Default: 600 if public, else 0."
    )
    download_timeout: float = Field(60, gt=0, description="Seconds after which a paused download is cut.")
    edit: bool = Field(False, description="Allow editing from the browser, behind a token.")
    edit_token: str | None = Field(None, min_length=12, description="Default: a new one, printed at each start.")
    map_tiles: str = Field(
        "https://tile.openstreetmap.org/{z}/{x}/{y}.png", description="Tile URL template; empty for no tiles."
    )
    map_attribution: str = Field("© OpenStreetMap contributors", description="Credit shown with the tiles.")

    query_timeout: float = Field(30, gt=0, description="Seconds after which a query is killed.")
    query_memory: int = Field(1024, ge=64, description="Megabytes of memory at which a query's process is killed.")
    query_size: int = Field(200_000, gt=0, description="Longest query, in characters.")
    result_size: float = Field(64, gt=0, description="Largest result, in megabytes.")
    query_workers: int = Field(
        16, ge=2, description="Most queries at once. A quarter of the places are kept for quick ones."
    )
    query_rewriting: bool = Field(True, description="Order a query's patterns from the snapshot's statistics.")
    allowed_services: Annotated[list[str], NoDecode] = Field(
        default_factory=list, description="Endpoints that SERVICE may call, separated by commas."
    )
    store_url: str | None = Field(None, description="SPARQL endpoint of an external store to serve from.")
    store_graph: str | None = Field(None, description="The graph of the external store that holds the export.")

    @field_validator("allowed_services", mode="before")
    @classmethod
    def split_services(cls, value: object) -> object:
        return value.replace(",", " ").split() if isinstance(value, str) else value
