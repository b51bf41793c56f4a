"""The fields read from a registry file. `registry_columns.toml` gives their headers."""

from collections.abc import Mapping, Sequence

from extractors.text.wordlists import data_table
from kg.core.tabular import header_key
from ontologies.errors import InputError

COLUMNS = data_table("registry_columns")
HEADERS: dict[str, list[str]] = COLUMNS["firm"] | COLUMNS["establishment"]

_FIELD_BY_KEY = {header_key(field): field for field in HEADERS} | {
    header_key(spelling): field for field, spellings in HEADERS.items() for spelling in spellings
}


def mapped_fields(columns: Mapping[str, str]) -> dict[str, str]:
    """The user's `field: header` pairs under our field names. A field may go by any of its usual headers."""
    mapped = {}
    for field, header in columns.items():
        if header_key(field) not in _FIELD_BY_KEY:
            raise InputError(f"{field!r} is not a registry field. Map FIELD=HEADER, with one of: {', '.join(HEADERS)}.")
        mapped[_FIELD_BY_KEY[header_key(field)]] = header
    return mapped


def headers_with(mapped: Mapping[str, str], known: Mapping[str, list[str]] = HEADERS) -> dict[str, Sequence[str]]:
    """A mapped header stands alone for its field, and for no other."""
    taken = set(map(header_key, mapped.values()))
    usual = {field: [name for name in names if header_key(name) not in taken] for field, names in known.items()}
    return {**usual, **mapped}
