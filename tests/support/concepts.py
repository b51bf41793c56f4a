from dataclasses import dataclass
from functools import cache
from html import escape
from pathlib import Path

from extractors.concepts.reader import ConceptReader
from extractors.html.document import parse
from extractors.model import Page, SiteReading
from extractors.summary import asserted_codes
from ontologies.namespaces import PREFIXES, shorten
from ontologies.vocabulary import load_vocabulary

INVENTED = Path(__file__).parent.parent / "extractors" / "concepts" / "invented_home_pages.txt"


def html(title, *lines, menu=()):
    """Lines that start with "<" are markup already; the others become paragraphs."""
    entries = "".join(f'<li><a href="#">{escape(entry)}</a></li>' for entry in menu)
    body = "".join(line if line.startswith("<") else f"<p>{escape(line)}</p>" for line in lines)
    return f'<meta charset="utf-8"><title>{escape(title)}</title><nav><ul>{entries}</ul></nav><main>{body}</main>'


def documents(home, **others):
    pages = {"index": home} | others
    return [
        parse(
            Page(f"https://firm.example/{name}.html", f"{name}.html", text.encode(), "2026-01-01T00:00:00Z"), not rank
        )
        for rank, (name, text) in enumerate(pages.items())
    ]


@dataclass
class InventedSite:
    title: str
    main: list[str]
    defensible: list[str]
    markup: str


def invented_sites(path=INVENTED):
    for line in path.read_text(encoding="utf-8").splitlines():
        if not line.startswith("#"):
            codes, title, menu, *lines = line.split(" | ")
            main, others = (part.split() for part in codes.split(";"))
            yield InventedSite(title, main, main + others, html(title, *lines, menu=menu.split(", ")))


@cache
def shipped_reader(lexicon=True):
    return ConceptReader(load_vocabulary(lexicon=lexicon))


def reader_with(folder, turtle, lexicon=True):
    """A reader whose vocabulary also holds a user's statements."""
    path = folder / "additions.ttl"
    header = "".join(f"@prefix {prefix}: <{namespace}> .\n" for prefix, namespace in PREFIXES.items())
    path.write_text(header + turtle, encoding="utf-8")
    return ConceptReader(load_vocabulary(additions=[path], lexicon=lexicon))


def read(home, reader=None, **others):
    assertions, mentions, rejections = (reader or shipped_reader()).read(documents(home, **others))
    return SiteReading(assertions=assertions, mentions=mentions, rejections=rejections)


def codes(reading, scheme="naf"):
    return list(asserted_codes(reading, scheme))


def concepts(reading):
    return {shorten(assertion.concept): assertion.evidence for assertion in reading.assertions}
