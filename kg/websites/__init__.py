"""Each firm's website: leads from many sources, and proof before any is attached."""

from kg.websites.decisions import decide
from kg.websites.finding import Websites, find_websites
from kg.websites.verdicts import Verdict

__all__ = ["Verdict", "Websites", "decide", "find_websites"]
