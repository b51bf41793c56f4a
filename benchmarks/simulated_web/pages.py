"""The HTML of the simulated sites. Markup and prose come from shared stocks, which keeps the server cheap."""

from functools import cache
from random import Random

from benchmarks.generator import PROSE, trade_phrases
from benchmarks.simulated_web.chance import ASSUMED, invented_word
from benchmarks.simulated_web.hosts import Host

NEXT_MONTH = ASSUMED["next_month"]
HUGE_BYTES = 6_000_000
MARKUP_SHARE = 0.3  # of a page's padding; the rest is styles and scripts
SECTIONS = "presentation services realisations tarifs equipe galerie actualites avis partenaires faq".split()
CHALLENGE = (
    "<!doctype html><html><head><title>Just a moment...</title></head><body><noscript>Enable JavaScript and cookies "
    'to continue</noscript><script src="/cdn-cgi/challenge-platform/v1"></script></body></html>'
)


def parking_page(host: Host) -> str:
    return (
        f"<!doctype html><html><head><title>{host.domain}</title></head><body><h1>{host.domain}</h1>"
        "<p>Ce nom de domaine est à vendre. Faites une offre à son titulaire dès aujourd'hui.</p></body></html>"
    )


def phone_of(host: Host, month: int) -> str:
    """In a range that is kept for fiction."""
    number = int(host.draw("phone") * 9999) + (month if host.draw("moves") < NEXT_MONTH["new_phone"] else 0)
    return f"05 36 49 {number // 100:02} {number % 100:02}"


def paths_of(host: Host) -> list[str]:
    sections = [*SECTIONS, *(f"page-{number}" for number in range(host.pages))][: max(1, host.pages - 3)]
    legal = ["mentions-legales"] if "legal_notice" in host.traits else []
    return [f"/{name}" for name in ["", *sections, "contact", *legal]]


def page(host: Host, path: str, month: int, token: str = "") -> str:
    firm, paths = host.owner, paths_of(host)
    edition = month if path == "/" and host.draw("rewrites") < NEXT_MONTH["new_text"] else 0
    rng = Random(f"{host.domain} {path} {edition}")
    phrases = trade_phrases().get(firm.naf, [])[:12] or ["nos activités"]
    contacts = f"<p>{firm.address}</p><p>Tél. : {phone_of(host, month)}</p>"
    number = f", SIRET {firm.siret}" if "siren" in host.traits else ""
    special = {
        "/contact": f"{contacts}<p>Écrivez à contact@{host.domain}</p>",
        "/mentions-legales": f"<p>Éditeur du site : {firm.legal_name or ' '.join(firm.person)}{number}, "
        f"{firm.address}.</p><p>Hébergeur : Nuage du Nord, 80 rue des Baies Froides, 59000 Lille.</p>",
    }
    text = "".join(f"<p>{rng.choice(_sentences())} {rng.choice(phrases)}.</p>" for _ in range(rng.randint(3, 9)))
    hidden = "/contact" if "deep_contact" in host.traits and path != paths[1] else None
    menu = "".join(f'<li><a href="{each}">{each[1:].title() or "Accueil"}</a></li>' for each in paths if each != hidden)
    size = HUGE_BYTES if host.behaviour == "huge" and path == "/" else host.page_bytes
    markup = min(size, host.page_bytes) * MARKUP_SHARE
    heading = path[1:].replace("-", " ").capitalize() or firm.name
    return (
        f'<!doctype html><html lang="fr"><head><meta charset="utf-8"><title>{firm.name} – {heading}</title>'
        f"<style>{_padding(_styles(), size - markup, rng)}</style></head><body><nav><ul>{menu}</ul></nav>"
        f"<main><h1>{heading}</h1>{special.get(path, text)}{_padding(_boxes(), markup, rng)}</main>"
        f"<footer><p>© {firm.name}</p>{contacts if 'address_in_footer' in host.traits else ''}</footer>"
        f'<script>var token = "{token}";</script></body></html>'
    )


def sitemap(host: Host) -> str:
    entries = "".join(f"<url><loc>{host.url}{path[1:]}</loc></url>" for path in paths_of(host))
    return f'<?xml version="1.0"?><urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{entries}</urlset>'


def _padding(stock: list[str], size: float, rng: Random) -> str:
    return "".join(rng.choices(stock, k=round(size / len(stock[0]))))


@cache
def _sentences() -> list[str]:
    rng = Random(0)
    return [" ".join(rng.choices(PROSE, k=rng.randint(12, 45))).capitalize() for _ in range(5000)]


@cache
def _styles() -> list[str]:
    rng = Random(1)
    rule = ".block-{}{{margin:{}px auto;display:flex;align-items:center;color:#{:06x}}}"
    rules = [rule.format(invented_word(rng), rng.randrange(40), rng.getrandbits(24)) for _ in range(600)]
    return ["".join(rng.choices(rules, k=25)) for _ in range(400)]


@cache
def _boxes() -> list[str]:
    rng = Random(2)
    box = '<div class="section section-{:x}" data-element="container"><div class="widget-wrap"><i></i></div></div>'
    return ["".join(box.format(rng.getrandbits(28)) for _ in range(10)) for _ in range(400)]
