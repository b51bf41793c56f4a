"""Settings of the crawler and the search for websites."""

from pydantic import BaseModel


class CrawlSettings(BaseModel):
    pass
