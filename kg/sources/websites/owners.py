"""Which firms a site may belong to, for a lead that names none."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import polars as pl

from kg.sources.websites.firms import RegistryTables, firms_of
from kg.sources.websites.leads import Lead
from kg.sources.websites.names import FirmName
from kg.sources.websites.proof.place import city_of
from kg.sources.websites.verdicts import Read


def possible_owners(leads: Sequence[Lead], registry: RegistryTables, read: Read) -> Iterator[tuple[str, Lead]]:
    """The SIRENs that each site gives as its own; else the firms of its towns that share a word with its names."""
    sites = read(lead.site for lead in leads)
    wanted: defaultdict[tuple[str, str], list[Lead]] = defaultdict(list)
    for lead in leads:
        if lead.site not in sites.visits or not (reading := sites[lead.site][1]):
            continue
        yield from ((found.value, lead) for found in reading.identifiers if found.role == "own")
        towns = {address.commune for address in reading.addresses if address.role == "own" and address.commune}
        for town in towns | set(reading.towns):
            for word in _words([*reading.names, *reading.people]):
                wanted[city_of(town), word].append(lead)
    cities = {city for city, _ in wanted}
    codes = [code for code in registry.establishments["commune"].drop_nulls().unique() if city_of(code) in cities]
    local = registry.establishments.filter(pl.col("commune").is_in(codes))["siren"].unique().to_list()
    for firm in firms_of(registry, local):
        for city in {city_of(premises.code) for premises in firm.premises if premises.code}:
            for word in sorted(_words(firm.names)):
                yield from ((firm.siren or "", lead) for lead in wanted.get((city, word), ()))


def _words(names: list[str]) -> set[str]:
    return {word for name in map(FirmName.of, names) for word in (*name.key_words, "".join(name.words))}
