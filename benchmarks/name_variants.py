"""Rows as people type them, made from real establishments; and near-names that no establishment bears.

It shares no word list with the matcher. Each function returns None where it does not apply.
"""

import re
import string
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from random import Random

FORMS = ("SARL", "SAS", "SA", "EURL", "SASU", "SNC", "SCI", "SELARL", "SCP", "SCM")
LINKS = {"DE", "DU", "DES", "LA", "LE", "LES", "L", "D", "ET", "A", "AU", "AUX", "EN", "&", "POUR", "SUR"}
TRADES = {
    "56.10": ("Restaurant", "Resto", "Brasserie"),
    "56.30": ("Bar", "Café"),
    "55.10": ("Hôtel",),
    "10.71": ("Boulangerie", "Boulangerie-pâtisserie"),
    "47.22": ("Boucherie",),
    "47.71": ("Boutique", "Magasin", "Prêt-à-porter"),
    "47.72": ("Chaussures",),
    "47.73": ("Pharmacie",),
    "47.76": ("Fleuriste",),
    "47.77": ("Bijouterie",),
    "47.78A": ("Opticien", "Optique"),
    "45.": ("Garage",),
    "43.": ("Entreprise", "Ets"),
    "66.22": ("Assurances", "Cabinet"),
    "68.31": ("Agence", "Agence immobilière"),
    "69.10": ("Cabinet", "Cabinet d'avocats"),
    "69.20": ("Cabinet", "Cabinet comptable"),
    "78.20": ("Agence d'intérim",),
    "79.11": ("Agence de voyages",),
    "94.99": ("Association",),
    "96.02A": ("Coiffure", "Salon de coiffure"),
    "96.02B": ("Institut", "Institut de beauté"),
}
SHORT_FORMS = {
    "SOCIETE": ("STE", "SOC"),
    "ETABLISSEMENTS": ("ETS",),
    "COMPAGNIE": ("CIE",),
    "ASSOCIATION": ("ASS", "ASSOC", "ASSO"),
    "SYNDICAT": ("SYND",),
    "COPROPRIETE": ("COPRO", "COPR", "COPROP"),
    "SAINT": ("ST",),
    "COMITE": ("CTE",),
    "DEPARTEMENTAL": ("DEP", "DEPT"),
    "FEDERATION": ("FED",),
    "CENTRE": ("CTRE",),
    "IMMOBILIERE": ("IMMOB",),
    "NATIONALE": ("NAT",),
    "REGIONAL": ("REG",),
    "INTERNATIONAL": ("INTL",),
    "GROUPEMENT": ("GPT",),
    "RESIDENCE": ("RES",),
    "DEVELOPPEMENT": ("DEVT",),
    "LORRAINE": ("LORR",),
    "MUTUELLE": ("MUT",),
}
STREET_WORDS = {"RUE": "r.", "AVENUE": "av", "BOULEVARD": "bd", "PLACE": "pl.", "SAINT": "St", "GENERAL": "Gal"}
FIRST_NAMES = [
    "JEAN",
    "PIERRE",
    "PAUL",
    "MARIE",
    "MICHEL",
    "PHILIPPE",
    "ANNE",
    "ALAIN",
    "CLAUDE",
    "SOPHIE",
    "ERIC",
    "LOUIS",
    "MARC",
    "DANIEL",
    "FRANCOIS",
    "JULIE",
]
LONG_WORD, LONG_NAME, REGISTRY_WIDTH = 5, 33, 38


@dataclass(frozen=True)
class Shop:
    siren: str
    siret: str
    name: str
    sign: str | None
    activity: str
    number: str | None
    street: str
    postcode: str
    has_namesake: bool

    @property
    def other_sign(self) -> str | None:
        return self.sign if self.sign and letters(self.sign) not in letters(self.name) else None


def letters(name: str) -> str:
    return "".join(word for word in re.findall(r"\w+", name.upper().replace(".", "")) if word not in FORMS)


def bare(name: str) -> list[str]:
    return [word for word in name.split() if word not in FORMS] or name.split()


def main_words(name: str) -> list[str]:
    return [word for word in bare(name) if word not in LINKS]


def with_typo(text: str, rng: Random) -> str:
    at = rng.choice([position for position, letter in enumerate(text) if letter.isalpha()] or [0])
    letter = rng.choice(string.ascii_uppercase.replace(text[at], ""))
    typos = ["", letter, text[at] + letter]
    swapped = text[:at] + text[at : at + 2][::-1] + text[at + 2 :]
    return rng.choice([*(text[:at] + typo + text[at + 1 :] for typo in typos), swapped])


def garbled(name: str, rng: Random) -> str:
    """A legal form is dropped or replaced, or else one is added; the typo falls on any letter that is left."""
    words = bare(name)
    text = with_typo(" ".join(words), rng)
    if len(words) == len(name.split()) or rng.random() < 0.5:
        form = rng.choice([form for form in FORMS if form not in name.split()])
        form = rng.choice([form, form, ".".join(form) + "."])
        text = rng.choice([f"{form} {text}", f"{text} {form}"])
    return rng.choice([str.lower, str.title])(text)


def _replaced(words: Sequence[str], fits: Callable[[str], object], by: Callable[[str], str], rng: Random) -> str | None:
    """With one of the words that fit changed."""
    if not (places := [at for at, word in enumerate(words) if fits(word)]):
        return None
    at = rng.choice(places)
    return " ".join(filter(None, [*words[:at], by(words[at]), *words[at + 1 :]]))


def with_trade(shop: Shop, rng: Random) -> str | None:
    trades = next((words for code, words in TRADES.items() if shop.activity.startswith(code)), None)
    return f"{rng.choice(trades)} {' '.join(bare(shop.sign or shop.name))}" if trades else None


def with_a_word_dropped(shop: Shop, rng: Random) -> str | None:
    return (
        _replaced(bare(shop.name), lambda word: word not in LINKS, lambda _: "", rng)
        if main_words(shop.name)[2:]
        else None
    )


def reordered(shop: Shop, rng: Random) -> str | None:
    first, *rest = main_words(shop.name) or [""]
    return " ".join([*rest, first]) if rest and len(first) > 1 else None


def as_acronym(shop: Shop, rng: Random) -> str | None:
    words = main_words(shop.name.replace("-", " "))
    return (
        "".join(word[0] for word in words) if words[2:] and all(word.isalpha() and word[2:] for word in words) else None
    )


def _is_initials(word: str) -> bool:
    return bool(re.fullmatch("[B-DF-HJ-NP-TV-XZ]{2,4}|[AEIOU][B-DF-HJ-NP-TV-XZ]{2}", word)) and word not in (
        *LINKS,
        "EST",
        "ASS",
        "ETS",
        "ST",
        "ART",
    )


def with_initials_respaced(shop: Shop, rng: Random) -> str | None:
    joined = re.sub(r"\b(\w)[ .](?=\w\b)", r"\1", shop.name)
    if joined != shop.name:
        return joined
    return _replaced(bare(shop.name), _is_initials, lambda word: rng.choice([" ", ".", ". "]).join(word), rng)


def abbreviated(shop: Shop, rng: Random) -> str | None:
    words = [rng.choice(SHORT_FORMS.get(word, [word])) for word in shop.name.split()]
    return " ".join(words) if words != shop.name.split() else None


def spelt_out(shop: Shop, rng: Random) -> str | None:
    in_full = {short: full for full, shorts in SHORT_FORMS.items() for short in shorts}
    words = [in_full.get(word, word) for word in shop.name.split()]
    return " ".join(words) if words != shop.name.split() else None


def beyond_the_width(shop: Shop, rng: Random) -> str | None:
    """What the registry cut is not known, so an ending is made up."""
    endings = ("ES DE LORRAINE", "E ET ENVIRONS", "ION", " DU GRAND EST", "S REUNIS")
    return shop.name + rng.choice(endings) if len(shop.name) in (REGISTRY_WIDTH, REGISTRY_WIDTH + 2) else None


def _typo_in_a_word(shop: Shop, rng: Random) -> str | None:
    return _replaced(bare(shop.name), lambda word: len(word) >= LONG_WORD - 1, lambda word: with_typo(word, rng), rng)


Variant = Callable[[Shop, Random], str | None]
DISTORTIONS: dict[str, Variant] = {
    "trade and name": with_trade,
    "name and town": lambda shop, rng: f"{shop.sign or shop.name}{rng.choice([' ', ' ', ' - ', ' de '])}Metz",
    "sign (legal name)": lambda shop, _: shop.other_sign and f"{shop.sign} ({shop.name})",
    "legal name - sign": lambda shop, _: shop.other_sign and f"{shop.name} - {shop.sign}",
    "namesake": lambda shop, _: shop.name if shop.has_namesake else None,
    "word dropped": with_a_word_dropped,
    "reordered": reordered,
    "acronym": as_acronym,
    "initials respaced": with_initials_respaced,
    "abbreviated": abbreviated,
    "spelt out": spelt_out,
    "cut by the registry": beyond_the_width,
    "cut by the list": lambda shop, rng: shop.name[: rng.choice([24, 30])] if len(shop.name) > LONG_NAME else None,
    "typo": _typo_in_a_word,
}


def with_another_initial(shop: Shop, rng: Random) -> str | None:
    def changed(word: str) -> str:
        at = rng.choice([at for at, letter in enumerate(word) if letter.isalpha()])
        return word[:at] + rng.choice(string.ascii_uppercase.replace(word[at], "")) + word[at + 1 :]

    def fits(word: str) -> bool:
        return _is_initials(word) or bool(re.fullmatch(r"[B-CE-KM-Z]|([A-Z]\.)+[A-Z]?", word))

    return _replaced(bare(shop.name), fits, changed, rng)


def near_names(distinctive: Sequence[str]) -> dict[str, Variant]:
    """`distinctive` are words that few firms bear."""
    rare = set(distinctive)

    def other(words: Sequence[str], rng: Random) -> Callable[[str], str]:
        return lambda word: next(one for one in rng.sample(words, 2) if one != word)

    def in_the_same_trade(shop: Shop, rng: Random) -> str | None:
        first, *rest = bare(shop.name)
        is_trade = any(first == trade.upper() for trades in TRADES.values() for trade in trades)
        return f"{first} {rng.choice(distinctive)}" if is_trade and rest else None

    def one_letter_apart(shop: Shop, rng: Random) -> str | None:
        def rhyme(word: str) -> str:
            return rng.choice("BCDFGLMNPRSTV".replace(word[0], "")) + word[1:]

        return _replaced(bare(shop.name), lambda word: word in rare and len(word) <= LONG_WORD + 1, rhyme, rng)

    return {
        "another initial": with_another_initial,
        "another first name": lambda shop, rng: _replaced(
            bare(shop.name), FIRST_NAMES.__contains__, other(FIRST_NAMES, rng), rng
        ),
        "another number": lambda shop, rng: _replaced(
            bare(shop.name), str.isdigit, lambda word: str(int(word) + rng.randint(1, 9)), rng
        ),
        "another word": lambda shop, rng: (
            _replaced(bare(shop.name), rare.__contains__, other(distinctive, rng), rng)
            if main_words(shop.name)[1:]
            else None
        ),
        "a word more": lambda shop, rng: f"{shop.name} {rng.choice([rng.choice(distinctive), '2', 'II'])}",
        "the same trade": in_the_same_trade,
        "a rhyme": one_letter_apart,
    }


def typed_address(number: str | None, street: str, postcode: str, rng: Random) -> dict[str, str]:
    """The cells `address` and perhaps `town`: abbreviated, with no number, or all in one."""
    if rng.random() < 0.4:
        street = " ".join(STREET_WORDS.get(word, word) for word in street.split())
    if rng.random() < 0.15:
        street = " ".join(word for word in street.split() if word not in LINKS)
    line = street if not number or rng.random() < 0.2 else f"{number}{rng.choice([' ', ' ', ', '])}{street}"
    line = rng.choice([str.lower, str.title, str.upper])(line)
    if rng.random() < 0.3:
        return {
            "address": line
            + rng.choice([f", {postcode} Metz", f" {postcode} METZ", " Metz", f" - {postcode} Metz Cedex 1"])
        }
    return {"address": line, "town": "Metz"}
