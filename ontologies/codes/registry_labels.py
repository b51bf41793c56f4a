"""Plain names for the registry's staff bands, size categories and legal categories. The wording is ours."""

import tomllib
from itertools import pairwise
from pathlib import Path

_LABELS = tomllib.loads((Path(__file__).parents[1] / "data" / "registry-labels.toml").read_text(encoding="utf-8"))
_SIZES: dict[str, list[str]] = _LABELS["sizes"]
_LEGAL_CATEGORIES: dict[str, list[str]] = _LABELS["legal_categories"]
_FEWEST_STAFF: dict[str, int] = _LABELS["fewest_staff"]
_MOST_STAFF = {band: _FEWEST_STAFF[following] - 1 for band, following in pairwise(_FEWEST_STAFF)}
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
