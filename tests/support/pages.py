"""Firms for the pages' tests, and a way to read a page."""

from selectolax.lexbor import LexborHTMLParser

from tests.support.search import BORDEAUX, LANGON, firm, siren_of, town

HOSTILE = '</script><img src=x onerror="window.owned=1">'


def firms():
    """The search's town, a firm whose site is hostile, and enough bakeries for two pages."""
    hostile = [
        {"kind": "website", "value": "javascript:window.owned=1", "page": "javascript:window.owned=1"},
        {"kind": "profile", "value": "data:text/html,owned"},
        {"kind": "profile", "value": "javascript:window.owned=1"},
        {"kind": "hours", "value": HOSTILE},
    ]
    found = [*town(), firm(15, HOSTILE, "43.32A", [LANGON], f"{HOSTILE} serrurerie", ["43.32B"], hostile)]
    del found[-1]["facts"][0]
    found += [firm(100 + number, f"FOURNIL {number}", "10.71C", [BORDEAUX]) for number in range(24)]
    for one in found:
        one["facts"] = [{"date": "2026-01-05T10:00:00Z", "extractor": "text"} | fact for fact in one["facts"]]
        one["sites"] = [{"siren": one["firms"][0]["siren"], "status": "found" if one["texts"] else "none-found"}]
    return found


def firm_page(number):
    return f"/doc/company/{siren_of(number)}"


def read(app, path, status=200, **headers):
    response = app.test_client().get(path, headers={"Accept": "text/html", "Accept-Language": "en"} | headers)
    assert response.status_code == status
    return LexborHTMLParser(response.text)


def texts(tree, selector):
    return [" ".join(node.text().split()) for node in tree.css(selector)]
