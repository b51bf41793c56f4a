"""Plain names for the registry's staff bands, size categories and legal categories. The wording is ours."""

import re
import tomllib
from functools import cache
from itertools import pairwise
from pathlib import Path

from ontologies.text import words

_LABELS = tomllib.loads((Path(__file__).parents[1] / "data" / "registry-labels.toml").read_text(encoding="utf-8"))
_SIZES: dict[str, list[str]] = _LABELS["sizes"]
_LEGAL_CATEGORIES: dict[str, list[str]] = _LABELS["legal_categories"]
_FEWEST_STAFF: dict[str, int] = _LABELS["fewest_staff"]
_MOST_STAFF = {band: _FEWEST_STAFF[following] - 1 for band, following in pairwise(_FEWEST_STAFF)}
_LEGAL_CODE = re.compile(r"[0-9]{1,2}|[0-9]{4}")
STAFF_RANGES = {band: (fewest, _MOST_STAFF.get(band)) for band, fewest in _FEWEST_STAFF.items()}


def staff_band_label(band: str, lang: str = "fr") -> str | None:
    """None for `NN`, which SIRENE gives both to firms without staff and to those it has no figure for."""
    if band not in STAFF_RANGES:
        return None
    fewest, most = STAFF_RANGES[band]
    if most == 0:
        wordings = ("Aucun salarié", "No employee")
    elif most is None:
        wordings = (f"{fewest:,} salariés ou plus", f"{fewest:,} employees or more")
    else:
        wordings = (f"{fewest:,} à {most:,} salariés", f"{fewest:,} to {most:,} employees")
    return wordings[1] if lang == "en" else wordings[0].replace(",", "\u202f")


def size_category_label(category: str, lang: str = "fr") -> str | None:
    return _SIZES[category][lang == "en"] if category in _SIZES else None


def legal_category_label(code: str, lang: str = "fr") -> str | None:
    """The category's name, or else that of its family."""
    known = (_LEGAL_CATEGORIES[start] for start in (code, code[:2], code[:1]) if start in _LEGAL_CATEGORIES)
    return next((names[lang == "en"] for names in known), None)


def legal_categories_named(text: str) -> tuple[str, ...]:
    """How the codes of a legal form start, from its code, initials or name: "54", "S.A.R.L.", "sole traders"."""
    if _LEGAL_CODE.fullmatch(code := text.strip()):
        return (code,) if code[:2] in _LEGAL_CATEGORIES or (len(code) != 2 and code[0] in _LEGAL_CATEGORIES) else ()
    typed = words(text)
    known = _legal_forms()
    return known.get("".join(typed)) or known.get(_singular(typed), ())


@cache
def _legal_forms() -> dict[str, tuple[str, ...]]:
    """By name without its spaces, so that "S.A.R.L." and "autoentrepreneur" are found."""
    labels = [(name.partition("(")[0], (code,)) for code, names in _LEGAL_CATEGORIES.items() for name in names]
    typed = [(name, tuple(codes.split())) for codes, names in _LABELS["legal_forms"].items() for name in names]
    return {_singular(words(name)): codes for name, codes in (*labels, *typed)}


def _singular(typed: list[str]) -> str:
    """A word of three letters is initials: "SAS" is no plural of "SA"."""
    return "".join(re.sub(r"(?<=...)(?<!sela)(?:ies|y|s)$", "", word) for word in typed)
