"""How often the first hit is right, on searches generated from Metz's registry rows as people would type them.

python -m benchmarks.search_typing DATA WORKSPACE [--part held_out] [--seed 1] [--queries 200] [--errors]

The right answers come from the CSV file alone. The workspace is built on the first run, with the real sites and with
invented ones that give some firms of Metz a phone.
"""

import argparse
import csv
import random
import re
import tomllib
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

from kg import Enseigne

INVENTED_SITES = 100
MISSPELT_SHARE = NUMBERED_SHARE = 0.15
TOWNS = ["{} metz", "{} Metz", "{} à Metz", "metz {}", "{} 57000 Metz"]
MISSPELT_TOWNS = ["{} mets", "{} mezt", "{} à Metzz"]
ENGLISH_TOWNS = ["{} metz", "{} in Metz", "{} near Metz", "{}s in Metz", "Metz {}"]
STREETS = ["{trade} {street} metz", "{trade} {street}", "{trade} {street} à Metz", "{street} metz {trade}"]
# The registry abbreviates some rows and not others, and so do people.
IN_FULL = {"AV": "AVENUE", "BD": "BOULEVARD", "R": "RUE", "PL": "PLACE", "ST": "SAINT", "STE": "SAINTE"}
IN_FULL |= {"GAL": "GENERAL", "MAL": "MARECHAL", "IMP": "IMPASSE", "PDT": "PRESIDENT"}
SHORT = {full: short for short, full in IN_FULL.items() if short != "R"}
PHONE_FORMS = [
    "0{} {} {} {} {}", "0{}{}{}{}{}", "0{}.{}.{}.{}.{}", "0{}-{}-{}-{}-{}", "+33{}{}{}{}{}", "+33 {} {} {} {} {}",
    "+33 (0){} {} {} {} {}", "0033 {} {} {} {} {}", "0033{}{}{}{}{}", "tél. 0{} {} {} {} {}", "0{}{} {}{} {}",
    "33{}{}{}{}{}", "{}{}{}{}{}", "(+33) {}.{}.{}.{}.{}",
]  # fmt: skip

Row = dict[str, str]


class Case(NamedTuple):
    text: str
    right: frozenset[str]  # SIRETs


def _plain(text: str) -> str:
    return " ".join(IN_FULL.get(word, word) for word in re.findall(r"\w+", text.upper()))


def _sirets(rows: Iterable[Row]) -> frozenset[str]:
    return frozenset(row["siret"] for row in rows)


class Metz:
    def __init__(self, data: Path) -> None:
        self.data, self.file = data, data / "reference/sirene/metz_establishments.csv"
        with self.file.open(encoding="utf-8") as lines:
            self.rows = list(csv.DictReader(lines))
        sizes = Counter(row["siret"][:9] for row in self.rows)
        alone = [row for row in self.rows if sizes[row["siret"][:9]] == 1 and row["enseigne"]]
        # 03 53 01 is kept for fiction.
        self.phones = {f"35301{7 * at + 1003}": row for at, row in enumerate(alone[:: len(alone) // INVENTED_SITES])}

    def build(self, folder: Path) -> None:
        real = self.data / "websites"
        with (real / "websites.csv").open(encoding="utf-8") as lines:
            sites = [(siren, real / slug) for siren, slug in list(csv.reader(lines))[1:]]
        for phone, row in self.phones.items():
            (site := folder / "sites" / phone).mkdir(parents=True)
            page = f"<title>Contact</title><h1>Bienvenue</h1><p>Contactez-nous. Tél. : 0{phone}</p>"
            (site / "index.html").write_text(page, encoding="utf-8")
            sites.append((row["siret"][:9], site))
        with (listed := folder / "sites/websites.csv").open("w", encoding="utf-8", newline="") as output:
            csv.writer(output).writerows([("siren", "website"), *sites])
        graph = Enseigne(folder / "workspace", offline=True, jobs=1)
        graph.build(registry=[self.file, real / "registry.csv"], websites=listed)


class Generator:
    def __init__(self, metz: Metz, part: str, seed: int) -> None:
        lists = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))[part]
        self.metz, self.rng, self.extra_words = metz, random.Random(seed), lists["extra_words"]
        self.trades = [
            (french, english, rows)
            for french, english, codes in lists["trades"]
            if (rows := [row for row in metz.rows if row["codenaf"].startswith(tuple(codes.split()))])
        ]
        self.named = defaultdict(list)
        for row in metz.rows:
            for name in (row["enseigne"], row["raisonsociale"]):
                self.named[_plain(name)].append(row)
        self.signs = sorted({row["enseigne"] for row in metz.rows if _plain(row["enseigne"])})

    def kinds(self) -> dict[str, Callable[[], Case]]:
        return {
            "Trade and street": self.street,
            "Sign and town": self.sign,
            "Phone": self.phone,
            "English trade": self.english,
            "Trade, town and extra words": self.extra,
        }

    def street(self) -> Case:
        trade, _, rows = self.rng.choice(self.trades)
        row = self.rng.choice([row for row in rows if row["libellerue"]])
        street = _plain(row["libellerue"])
        typed = self.rng.choice([street, row["libellerue"], " ".join(SHORT.get(one, one) for one in street.split())])
        if self.rng.random() < NUMBERED_SHARE:
            typed = f"{row['numerorue']} {typed}"
        text = self.rng.choice(STREETS).format(trade=trade, street=typed.lower())
        return Case(text, _sirets(one for one in rows if _plain(one["libellerue"]) == street))

    def sign(self) -> Case:
        sign = self.rng.choice(self.signs)
        return Case(self._in_town(sign.lower()), _sirets(self.named[_plain(sign)]))

    def phone(self) -> Case:
        phone, row = self.rng.choice(list(self.metz.phones.items()))
        return Case(self.rng.choice(PHONE_FORMS).format(phone[0], *re.findall("..", phone[1:])), _sirets([row]))

    def english(self) -> Case:
        _, trade, rows = self.rng.choice(self.trades)
        return Case(re.sub("(?<=[^e])ys ", "ies ", self.rng.choice(ENGLISH_TOWNS).format(trade)), _sirets(rows))

    def extra(self) -> Case:
        trade, _, rows = self.rng.choice(self.trades)
        extra = self.rng.choice(self.extra_words)
        texts = [extra.format(self._in_town(trade)), self._in_town(extra.format(trade))]
        return Case(self.rng.choice(texts), _sirets(rows))

    def _in_town(self, text: str) -> str:
        return self.rng.choice(MISSPELT_TOWNS if self.rng.random() < MISSPELT_SHARE else TOWNS).format(text)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--part", choices=["tuning", "held_out"], default="held_out")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--queries", type=int, default=200, help="of each kind")
    parser.add_argument("--errors", action="store_true", help="also print each miss")
    arguments = parser.parse_args()
    metz, folder = Metz(arguments.data.resolve()), arguments.folder.resolve()
    if not folder.exists():
        metz.build(folder)
    graph = Enseigne(folder / "workspace", offline=True)
    for kind, make in Generator(metz, arguments.part, arguments.seed).kinds().items():
        right = 0
        for case in (make() for _ in range(arguments.queries)):
            first = next(iter(graph.search(case.text, limit=1).hits), None)
            if first and first.siret in case.right:
                right += 1
            elif arguments.errors:
                print(f"  {case.text!r} gave", first and (first.siret, first.name, first.address, first.town))
        print(f"{kind:<28} {right / arguments.queries:.3f} of {arguments.queries}", flush=True)


if __name__ == "__main__":
    main()
