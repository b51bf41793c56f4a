"""Firms for the pages' tests, and a way to read a page."""

from selectolax.lexbor import LexborHTMLParser

from tests.support.search import BAZAS, BORDEAUX, LANGON, PAU, POINTS, ZINC, firm, siren_of, siret_of, town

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
    return _with_evidence(found)


def shops():
    """A chain of bakeries with a roofing branch, a shop under its sign, a town, and many hairdressers."""
    contacts = [
        {"kind": "phone", "value": "+33536490100"},
        {"kind": "email", "value": "siege@firm1.example"},
        {"kind": "hours", "value": "Mo-Fr 09:00-17:00"},
        {"kind": "email", "value": "bordeaux@firm1.example", "siret": siret_of(1), "confidence": 0.6},
        {"kind": "phone", "value": "+33536490101", "siret": siret_of(1, 1)},
        {"kind": "hours", "value": "Tu-Sa 07:00-12:30,15:00-19:00", "siret": siret_of(1, 1)},
        {"kind": "email", "value": "odile.secret@firm1.example", "siret": siret_of(1, 1), "personal": True},
    ]
    chain = firm(1, "SOGEPAIN", "10.71C", [BORDEAUX, LANGON, PAU, LANGON, LANGON], "Pain. Zinc.", [ZINC], contacts)
    changes = [{}, {"shop_names": ["LA MIE DORÉE"]}, {"shop_names": ["TOITS DU GAVE"], "activity_code": "43.91B"}]
    masked = dict.fromkeys(("number", "street", "postcode", "lon", "lat")) | {"restricted": True}
    for branch, change in zip(chain["establishments"], [*changes, {"active": False}, masked], strict=True):
        branch.update(change)
    reach = [{"kind": "phone", "value": "+33536490200"}, {"kind": "hours", "value": "Mo-Su 11:00-23:00"}]
    found = [chain, firm(2, "SARL VASSEUR", "56.10A", [LANGON], "Cuisine du marché.", [], reach, "LE CHAT QUI PÊCHE")]
    found.append(firm(3, "RÉSEAU LOINTAIN", "47.11D", [BAZAS], "Épicerie.", [], reach, "PROXIMARCHÉ"))
    found[-1]["firms"][0]["head_office"] = siret_of(3, 9)
    found[-1]["establishments"][0]["head_office"] = False
    found.append(firm(4, "COMMUNE DE BAZAS", "85.20Z", [BAZAS] * 3, head_office=None))
    for branch, code in zip(found[-1]["establishments"], ["85.20Z", "93.11Z", None], strict=True):
        branch.update(head_office=False, activity_code=code)
    found += [firm(number, f"SERVICES {number}", "96.09Z", [PAU]) for number in range(10, 17)]
    lon, lat = POINTS[LANGON]
    positions = [{"lon": lon + step / 250, "lat": lat + step % 3 / 250} for step in range(1, 9)]
    positions += [{"lon": lon - 0.02, "lat": lat - 0.02}] * 30
    positions += [{"lon": lon, "lat": lat + 0.03, "precision": "municipality"}, {"lon": None, "lat": None}]
    for number, position in enumerate(positions, 100):
        found.append(firm(number, f"SARL CISEAUX {number}", "96.02A", [LANGON], shop=f"SALON {number}"))
        found[-1]["establishments"][0].update(position)
    found[-1]["establishments"][0].update(dict.fromkeys(("commune", "postcode")), town="LIÈGE", country="BE")
    return _with_evidence(found)


def _with_evidence(found):
    for one in found:
        one["facts"] = [{"date": "2026-01-05T10:00:00Z", "extractor": "text"} | fact for fact in one["facts"]]
        one["sites"] = [{"siren": one["firms"][0]["siren"], "status": "found" if one["texts"] else "none-found"}]
    return found


def firm_page(number):
    return f"/doc/company/{siren_of(number)}"


def establishment_page(number, rank=0):
    return f"/doc/establishment/{siret_of(number, rank)}"


def read(app, path, status=200, **headers):
    response = app.test_client().get(path, headers={"Accept": "text/html", "Accept-Language": "en"} | headers)
    assert response.status_code == status
    return LexborHTMLParser(response.text)


def texts(tree, selector):
    return [" ".join(node.text().split()) for node in tree.css(selector)]
