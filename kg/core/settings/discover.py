"""Settings of source discovery."""

from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field, SecretStr

Strategy = Literal["best", "dowser", "breadth"]
LinkerName = Literal["embedded", "spotlight", "none"]


class DiscoverSettings(BaseModel):
    discovery_max_pages: int = Field(200, ge=0, description="Pages fetched in one run, or one round of monitoring.")
    discovery_hosts: int = Field(4, ge=1, description="Hosts read at once by a discovery crawl.")
    discovery_host_cap: int = Field(8, ge=1, description="Pages taken from one host while others are waiting.")
    discovery_max_links: int = Field(500_000, ge=1, description="Largest frontier; later links are left out.")
    discovery_revisit: float = Field(3600, gt=0, description="Seconds between two rounds of monitoring.")
    discovery_webhook: SecretStr | None = Field(None, description="URL that gets a JSON POST for each new source.")
    discovery_spacy_models: dict[str, str] = Field(
        {}, description='Statistical spaCy models that find noun phrases, as JSON: {"fr": "fr_core_news_sm"}.'
    )
    discovery_linker: LinkerName = Field("embedded", description="What finds concepts, for a new profile.")
    discovery_skos: Path | None = Field(None, description="A SKOS file for the embedded linker, for a new profile.")
    spotlight_url: str = Field(
        "https://api.dbpedia-spotlight.org/{language}/annotate",
        description="DBpedia Spotlight; `{language}` becomes fr or en. Self-hosted, it ends in /rest/annotate.",
    )
    spotlight_confidence: float = Field(0.5, ge=0, le=1, description="Spotlight's `confidence`.")
    dbpedia_url: str = Field("https://dbpedia.org/sparql", description="SPARQL endpoint for English categories.")
    dbpedia_fr_url: str = Field("https://fr.dbpedia.org/sparql", description="SPARQL endpoint for French categories.")
