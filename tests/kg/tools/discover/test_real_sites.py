"""The real French sites, each on its own host, joined by a few invented pages."""

import json
import random

from tests.support.discovery import names
from tests.support.web import page


def test_three_roofers_bring_the_other_roofers_to_the_top(town, shared):
    folder = shared / "data/websites"
    sites = [json.loads(line) for line in (folder / "sites.jsonl").read_text(encoding="utf-8").splitlines()]
    homes = {
        site["slug"]: town.folder(f"{site['slug']}.example", folder / site["slug"], site["home"]) for site in sites
    }
    roofers = [site["slug"] for site in sites if "couvreur" in site["trade"]]
    examples, hidden = roofers[:3], roofers[-1]

    def add_link(slug, url):
        pages = town.hosts[f"{slug}.example"]
        pages["/"] = pages["/"].read_bytes() + f'<a href="{url}">voir</a>'.encode()

    listed = random.Random(0).sample(sorted(homes.keys() - {hidden}), len(homes) - 1)
    directory = town.site("liste.example", {"/": page("Liste", links=[homes[slug] for slug in listed])})
    add_link(examples[0], directory)
    add_link(roofers[4], homes[hidden])

    results = town.discover(*(homes[slug] for slug in examples), max_pages=150)

    others = set(roofers) - set(examples)
    assert len(results.sites) >= 45
    assert set(names(results)[: len(others)]) == others
    found = results.sites[names(results).index(hidden)]
    assert found.best.path[:4] == [homes[examples[0]], directory, homes[roofers[4]], homes[hidden]]
