"""Who holds each domain name, and how its server behaves. All of it follows from the seed and the name."""

import zlib
from dataclasses import dataclass
from functools import lru_cache
from hashlib import blake2b
from ipaddress import IPv4Address
from random import Random

from benchmarks.simulated_web.chance import ASSUMED, WORDS, invented_word, pick, skewed
from benchmarks.simulated_web.firms import TRADES, Firm, checked, home_town, other_towns, town_firms, wished_domain
from ontologies.text import fold

SITES, SERVERS, STRANGERS = ASSUMED["sites"], ASSUMED["servers"], ASSUMED["strangers"]
WITNESS = "insee.fr"  # the name by which builds check that DNS works
TRAITS = [name for name, share in SITES.items() if isinstance(share, float)]


def _addresses(first: str, count: int) -> list[str]:
    return [str(IPv4Address(first) + number) for number in range(count)]


LARGE, SMALL = _addresses("127.1.0.1", SERVERS["large"]), _addresses("127.2.0.1", SERVERS["small"])
PARKING = _addresses("127.3.0.1", SERVERS["parking"])
SILENT, REFUSING = _addresses("127.4.0.1", 200), _addresses("127.5.0.1", 200)


@dataclass(frozen=True)
class Host:
    domain: str
    owner: Firm
    is_stranger: bool
    behaviour: str
    traits: frozenset[str]
    address: str
    latency: float
    pages: int
    page_bytes: int

    @property
    def url(self) -> str:
        www = "www." if self.traits & {"on_www", "only_www"} else ""
        return f"{'http' if 'without_tls' in self.traits else 'https'}://{www}{self.domain}/"

    def draw(self, what: str) -> float:
        """Between 0 and 1, and the same each time."""
        return zlib.crc32(f"{self.owner.siren} {what} {self.domain}".encode()) / 2**32


class World:
    def __init__(self, firms: int, seed: int) -> None:
        self.seed, self.month = seed, 0
        self.firms = town_firms(firms, seed)
        self.owners: dict[str, Firm] = {}
        self.habits: dict[str, str] = {}  # by domain
        self._opened: dict[str, int] = {}  # the month, by domain
        self._host = lru_cache(maxsize=100_000)(self._describe)
        rng = Random(f"{seed} sites")
        for firm in self.firms:
            luck, share = rng.random(), ASSUMED["forms"][firm.form]["with_site"]
            if luck < share * (1 + ASSUMED["next_month"]["new_sites"]):
                habit, domain = wished_domain(firm, rng)
                while domain in self.owners or self.is_strangers(domain):
                    habit, domain = wished_domain(firm, rng)
                self.owners[domain], self.habits[domain], self._opened[domain] = firm, habit, int(luck >= share)

    def is_strangers(self, domain: str) -> bool:
        label, _, ending = domain.partition(".")
        if ending in WORDS["platforms"]:
            return False
        chance = next((chance for length, chance in STRANGERS["by_length"] if len(label) <= length), 0)
        chance *= STRANGERS["by_ending"].get(ending, STRANGERS["other_endings"])
        return int.from_bytes(blake2b(f"{self.seed} {domain}".encode(), digest_size=4).digest()) < chance * 2**32

    def host(self, name: str) -> Host | None:
        domain = name.removeprefix("www.")
        if domain in self.owners:
            return self._host(domain) if self._opened[domain] <= self.month else None
        return self._host(domain) if domain == WITNESS or self.is_strangers(domain) else None

    def address(self, name: str) -> str | None:
        host = self.host(name)
        if host and host.domain == WITNESS:
            return REFUSING[0]
        if not host or host.behaviour == "no_address" or ("only_www" in host.traits and name == host.domain):
            return None
        return host.address

    def sites(self) -> list[Host]:
        """Those of the town's firms, this month."""
        return [host for domain in self.owners if (host := self.host(domain))]

    def _describe(self, domain: str) -> Host:
        rng, own = Random(f"{self.seed} {domain}"), self.owners.get(domain)
        behaviour = pick(rng, ASSUMED["behaviour"]["own" if own else "stranger"], otherwise="ordinary")
        traits = frozenset(trait for trait in TRAITS if rng.random() < SITES[trait])
        if servers := {"parked": PARKING, "silent": SILENT, "refusing": REFUSING}.get(behaviour):
            address, traits = rng.choice(servers), traits - {"on_www", "only_www"}
        elif rng.random() < SERVERS["on_large"]:
            address = rng.choices(LARGE, [1 / (rank + 2) for rank in range(len(LARGE))])[0]
        else:
            address = rng.choice(SMALL)
        seconds = ASSUMED["seconds"]
        latency = rng.uniform(*seconds["slow_reply"]) if behaviour == "slow" else skewed(rng, **seconds["reply"])
        pages, size = (
            skewed(rng, **SITES["pages"]),
            skewed(rng, **SITES["cms_bytes" if "cms" in traits else "static_bytes"]),
        )
        owner = own or _stranger(domain, rng)
        return Host(domain, owner, not own, behaviour, traits, address, latency, round(pages), round(size))


def _stranger(domain: str, rng: Random) -> Firm:
    """A namesake, in the trade that its name gives if it gives one."""
    label = domain.partition(".")[0]
    naf = next((naf for naf, word in TRADES.items() if fold(word) in label), rng.choice(list(TRADES)))
    town = home_town() if rng.random() < STRANGERS["in_the_same_town"] else rng.choice(other_towns())
    siren, name = checked(f"00{rng.randrange(600_000, 1_000_000)}"), label.replace("-", " ").title()
    return Firm(siren, name, naf, town, rng.randint(1, 120), f"avenue {invented_word(rng)}", legal_name=name)
