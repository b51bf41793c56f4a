"""French and English. Messages are written in English; each file of `translations/` maps some of them to French."""

import tomllib
from datetime import date
from functools import cache
from pathlib import Path

from babel import Locale
from babel.dates import format_date
from babel.numbers import format_decimal, format_percent
from flask import request

LANGUAGES = {"fr": "Français", "en": "English"}
CATALOGUES = Path(__file__).with_name("translations")
COOKIE = "lang"


def language() -> str:
    """From `?lang=`, else the last choice, else the browser's preference, else French."""
    for chosen in (request.args.get("lang"), request.cookies.get(COOKIE)):
        if chosen in LANGUAGES:
            return chosen
    return request.accept_languages.best_match(LANGUAGES, "fr")


@cache
def french() -> dict[str, str]:
    files = sorted(CATALOGUES.glob("*.toml"))
    return {key: text for file in files for key, text in tomllib.loads(file.read_text(encoding="utf-8")).items()}


def gettext(message: str, /, **values: object) -> str:
    """Plain text, so a template escapes it, values and all."""
    text = french().get(message, message) if language() == "fr" else message
    return text.format(**values) if values else text


def ngettext(singular: str, plural: str, count: int, /, **values: object) -> str:
    """`{n}` stands for the count."""
    message = singular if _locale().plural_form(count) == "one" else plural
    return gettext(message, n=number(count), **values)


def number(value: float, digits: int = 1) -> str:
    return format_decimal(round(value, digits), locale=_locale())


def percent(share: float) -> str:
    return format_percent(share, locale=_locale())


def day(value: date | str) -> str:
    """Of a date, or of ISO 8601 text."""
    return format_date(date.fromisoformat(value[:10]) if isinstance(value, str) else value, locale=_locale())


def _locale() -> Locale:
    return _LOCALES[language()]


_LOCALES = {"fr": Locale("fr"), "en": Locale("en", "GB")}
