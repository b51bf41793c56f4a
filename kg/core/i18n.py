"""Messages in the reader's language. They are written in English, and `locales/` holds a gettext catalogue for each
other language. A catalogue is compiled in memory when first needed, so no `.mo` file can go stale."""

import io
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from ontologies.errors import Message

if TYPE_CHECKING:
    from babel.support import NullTranslations

SOURCE_LANGUAGE = "en"
DEFAULT_LANGUAGE = "fr"
LOCALES = Path(__file__).with_name("locales")


@cache
def catalogues() -> dict[str, Path]:
    """The `.po` file of each language but English."""
    return {path.parents[1].name: path for path in sorted(LOCALES.glob("*/LC_MESSAGES/messages.po"))}


@cache
def languages() -> tuple[str, ...]:
    """The codes of the languages on offer, the default first."""
    return tuple(dict.fromkeys([DEFAULT_LANGUAGE, SOURCE_LANGUAGE, *catalogues()]))


@cache
def translations(lang: str) -> "NullTranslations":
    """The compiled catalogue of a language; one that changes nothing if there is none."""
    from babel.messages.mofile import write_mo
    from babel.messages.pofile import read_po
    from babel.support import NullTranslations, Translations

    if lang not in catalogues():
        return NullTranslations()
    compiled = io.BytesIO()
    with catalogues()[lang].open("rb") as file:
        write_mo(compiled, read_po(file, locale=lang, abort_invalid=True))
    compiled.seek(0)
    return Translations(compiled)


def translate(text: str, lang: str) -> str:
    """A `Message` as plain text in that language. Other text stays as it is."""
    if not isinstance(text, Message) or not text or lang not in catalogues():
        return str(text)
    from babel.numbers import format_decimal

    values = {
        name: translate(value, lang) if isinstance(value, str) else format_decimal(value, locale=lang)
        for name, value in text.values.items()
    }
    template = translations(lang).gettext(text.template)
    return template % values if values else template


def extract_title(file: BinaryIO, *options: object, **named: object) -> Iterator[tuple[int, str, str, list[str]]]:
    """For `pybabel extract`: the title of an example query, which is the comment on its first line."""
    yield 1, "gettext", file.readline().decode().removeprefix("#").strip(), []
