"""Links towards other sites, with the words around them."""

import re
from collections.abc import Sequence

from extractors.html.document import Document

_HOST = re.compile(r"(?:https?:)?//(?:www\.)?([^/?#\s]+)", re.I)
_CONTEXT = 200
_LINES_ABOVE = 3
_LONGEST_LINE = 5000
MAX_LINKS = 2000


def outward_links(documents: Sequence[Document], domains: Sequence[str]) -> list[tuple[str, str]]:
    """The URL and the context of each link that leaves the site, once."""
    own = {domain.removeprefix("www.") for domain in domains}
    own.update(match[1].lower() for document in documents if (match := _HOST.match(document.page.url)))
    links: dict[str, str] = {}
    for document in documents:
        for link in document.links:
            host = _HOST.match(link.href) if "//" in link.href else None
            if host is None or host[1].lower() in own or len(links) >= MAX_LINKS:
                continue
            url = f"https:{link.href}" if link.href.startswith("//") else link.href
            if url not in links:
                links[url] = _context(document, link.block, link.text)
    return list(links.items())


def _context(document: Document, index: int, anchor: str) -> str:
    """The anchor, then its line. "Voir le site" alone on a line says nothing, so the lines above stand in."""
    if index >= len(document.blocks) or not anchor:
        return anchor
    block = document.blocks[index]
    if block.text != anchor:
        at = max(0, block.text.find(anchor, 0, _LONGEST_LINE) - _CONTEXT // 2)
        return f"{anchor[:_CONTEXT]} | {block.text[at : at + _CONTEXT]}"
    earlier = document.blocks[max(0, index - _LINES_ABOVE) : index]
    above = [other.text for other in earlier if other.heading == block.heading]
    return " | ".join(filter(None, (anchor[:_CONTEXT], block.heading[:_CONTEXT], " ".join(above)[-_CONTEXT:])))
