"""Invented pages for the tests of addresses, contacts, roles and kinds."""

from extractors.html.document import parse
from extractors.model import Page
from extractors.site import parse_pages, read_contacts

SITE = "https://www.menuiserie-brochard.example/"
TITLE = "Menuiserie Brochard"


def page(body, name="index.html", title=TITLE, head=""):
    if isinstance(body, str):
        body = f"<html><head><title>{title}</title>{head}</head><body>{body}</body></html>".encode()
    return Page(SITE + name, name, body, "2026-01-05T10:00:00Z")


def lines(body):
    return [block.text for block in parse(page(body)).blocks]


def read(home="<p>Fenêtres et escaliers sur mesure.</p>", title=TITLE, head="", **others):
    """`read(home, mentions_legales=..., contact=...)`: each keyword is a page named after it."""
    pages = [page(body, f"{name.replace('_', '-')}.html", title) for name, body in others.items()]
    reading = read_contacts(parse_pages([page(home, title=title, head=head), *pages])[0])
    assert not [rejection for rejection in reading.rejections if rejection.kind == "page"]
    return reading


def values(found, role="own"):
    return [getattr(item, "value", None) or item.text for item in found if item.role == role]
