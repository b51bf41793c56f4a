"""The assumptions, and seeded draws from them."""

import math
import tomllib
from pathlib import Path
from random import Random

ASSUMED = tomllib.loads(Path(__file__).with_name("assumptions.toml").read_text(encoding="utf-8"))
WORDS = {name: words.split() if isinstance(words, str) else words for name, words in ASSUMED["words"].items()}


def pick(rng: Random, shares: dict[str, float], otherwise: str | None = None) -> str:
    if otherwise:
        shares = shares | {otherwise: 1 - sum(shares.values())}
    return rng.choices(list(shares), list(shares.values()))[0]


def skewed(rng: Random, median: float, sigma: float, most: float = math.inf) -> float:
    return min(rng.lognormvariate(math.log(median), sigma), most)


def invented_word(rng: Random) -> str:
    return "".join(rng.choices(WORDS["syllables"], k=rng.randint(3, 4))).title()
