"""How often a domain is guessed, and how well proof tells a firm's site from others.

python benchmarks/websites.py hebergements_classes.csv.gz pairs.csv firm_websites.csv
"""

import sys
from collections import Counter, defaultdict
from hashlib import sha256
from pathlib import Path

from kg.core.settings import load_settings
from kg.core.tabular import read_table
from kg.core.urls import host_of, typed_url
from kg.sources.websites.tables import check_table, guess_table


def hosts_guessed(lodgings: Path) -> list[bool]:
    """For each row of Atout France's list whose host no other row shares: is it among the 30 guesses?"""
    sites = read_table(lodgings, ["site internet"])["site internet"]
    hosts = [host_of(url).removeprefix("www.") if (url := typed_url(site or "")) else site for site in sites]
    counts = Counter(hosts)
    rows = zip(hosts, guess_table(lodgings), strict=True)
    return [host in row["candidates"] for host, row in rows if counts[host] == 1]


def ranks_by_source(firms: Path, held_out: bool) -> dict[str, list[int | None]]:
    """Where each row's host stands among its guesses, from 1. A hash of the address cuts the rows in two halves."""
    ranks = defaultdict(list)
    rows = read_table(firms, ["site", "source"]).select("site", "source").iter_rows()
    for (site, source), row in zip(rows, guess_table(firms), strict=True):
        if sha256(site.encode()).digest()[0] % 2 == held_out:
            host, guesses = host_of(typed_url(site) or "").removeprefix("www."), row["candidates"]
            ranks[source].append(guesses.index(host) + 1 if host in guesses else None)
    return ranks


def pairs_checked(pairs: Path, strategy: str) -> tuple[float, float]:
    """Precision and recall against the table's `expected` column."""
    expected = [answer == "yes" for answer in read_table(pairs, ["expected"])["expected"]]
    accepted = [row["accepted"] for row in check_table(pairs, load_settings(offline=True, proof=strategy))]
    right = sum(wanted and given for wanted, given in zip(expected, accepted, strict=True))
    return right / sum(accepted), right / sum(expected)


if __name__ == "__main__":
    guessed = hosts_guessed(Path(sys.argv[1]))
    print(f"True host among 30 guesses: {sum(guessed) / len(guessed):.1%} of {len(guessed):,}")
    for half, held_out in (("tuned on", False), ("held out", True)):
        for source, ranks in sorted(ranks_by_source(Path(sys.argv[3]), held_out).items()):
            shares = (f"{top}: {sum(0 < (rank or 0) <= top for rank in ranks) / len(ranks):.1%}" for top in (5, 15, 30))
            print(f"{source}, {half}, {len(ranks)} rows. Among", ", ".join(shares))
    for strategy in ("evidence", "paper"):
        print("{}: precision {:.3f}, recall {:.3f}".format(strategy, *pairs_checked(Path(sys.argv[2]), strategy)))
