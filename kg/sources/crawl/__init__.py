"""Sites into pages: the polite crawler, local folders and WARC files, and the archive that keeps them."""

from kg.sources.crawl.archive import Archive, DamagedArchiveError, Visit
from kg.sources.crawl.crawler import Crawler, Preview
from kg.sources.crawl.visiting import load_site, visit_sites

__all__ = ["Archive", "Crawler", "DamagedArchiveError", "Preview", "Visit", "load_site", "visit_sites"]
