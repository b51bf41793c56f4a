"""A small invented web of trades, and ways to run discovery on it."""

import random

from kg.core.settings import Settings
from kg.pipeline.opening import open_workspace
from kg.tools.discover.running import discover
from tests.support.web import Web

TRADES = {
    "roofer": "couvreur|toiture en ardoise|zinguerie|pose de gouttières|démoussage de toiture|tuiles|faîtage|couverture",
    "baker": "boulangerie|pain au levain|viennoiseries|croissants|pâtisserie|baguettes|farine|brioche",
    "garage": "garage automobile|vidange|carrosserie|pneus|embrayage|freins|courroie|réparation automobile",
    "club": "match|tournoi|gardien|arbitre|championnat|maillots|vestiaires|buteurs",
}
_FRAMES = ["Nous parlons de {} et de {}.", "Voici {}, avec {}.", "Pour {} ou pour {}, venez.", "Et {} avant {} aussi."]


def prose(trade, seed):
    draw = random.Random(f"{trade} {seed}")
    return " ".join(draw.choice(_FRAMES).format(*draw.sample(TRADES[trade].split("|"), 2)) for _ in range(14))


def article(trade, title, links=(), extra=""):
    """A link is a URL, or a URL and its anchor."""
    pairs = [(link, "voir") if isinstance(link, str) else link for link in links]
    anchors = "".join(f'<li><a href="{url}">{anchor}</a></li>' for url, anchor in pairs)
    return (
        f'<!doctype html><html lang="fr"><meta charset="utf-8"><title>{title}</title><article><h1>{title}</h1>'
        f"<p>{prose(trade, title)}</p>{extra}</article><nav><ul>{anchors}</ul></nav></html>"
    )


class Town(Web):
    def __init__(self, loopback, folder):
        super().__init__(loopback)
        self.workspace = open_workspace(folder, create=True)
        self.more_settings = {}

    def firm(self, name, trade, links=(), extra=""):
        return self.site(f"{name}.example", {"/": article(trade, name.title(), links, extra)})

    def street(self):
        """A roofer who links to a baker, a garage and a roofer; only that last one links to a third roofer."""
        far = self.firm("lointain", "roofer")
        links = [self.firm("fournil", "baker"), self.firm("pistons", "garage"), self.firm("voisin", "roofer", [far])]
        return self.firm("depart", "roofer", links)

    @property
    def configured(self):
        return Settings(**self.settings | self.more_settings)

    def discover(self, *examples, **options):
        return discover(self.workspace, self.configured, examples, **options)

    def fetched(self):
        return [
            hit.host.removesuffix(".example") + hit.path.rstrip("/") for hit in self.hits if hit.path != "/robots.txt"
        ]


def names(results):
    return [site.site.removesuffix(".example") for site in results.sites]
