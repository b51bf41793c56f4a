"""Masks the person at whose home a firm is registered: "chez M. X" in an address."""

import re
from collections.abc import Iterable

import polars as pl

from extractors.fields.addresses import grammar
from extractors.roles.people import lexicon
from kg.curation.privacy.masking import MASK
from kg.graph.tables import Frames
from ontologies.text import Folded

_CARE_OF = r"(?:chez|c/ ?o|c\.o\.?|co|cz|care of|a l'attention d[e']|attn|aux bons soins d[e'])"
_TITLE = rf"(?:{'|'.join(sorted(lexicon.TITLES))})\b\.?"
_NEXT_PART = grammar.one_of(
    f"{grammar.SURE_TYPES} {grammar.BUILDING_TYPES} chemin route place lieu-dit lotissement lot hameau quartier"
    " zone za zi zac appartement appart appt apt app etage etg escalier esc entree logement bp cs rdc boite"
)
_NAME = rf"(?!{_CARE_OF} |(?:{_NEXT_PART})\b)[a-z][a-z'.&/ -]*?(?= *(?:[,(\d]| - |$)| (?:chez|c/o|{_NEXT_PART})\b)"
_INTRODUCED = re.compile(
    rf"\b(?:(?P<care_of>{_CARE_OF}(?: ?: ?| ))|(?={_TITLE}))(?P<name>(?P<title>{_TITLE} ?)?{_NAME})"
)
_BARE = re.compile(rf"(?:^|(?<=, )|(?<=- ))(?!l[ea]s? |l')(?P<name>{_NAME})")
_NO_NAMES = lexicon.TITLES | lexicon.PARTICLES | {"et", "ou"}
_WORTH_A_LOOK = r"(?i)\b(?:chez|c/ ?o|m|mr|mme|mlle|monsieur|madame)\b"


def without_host(part: str, firm_names: Iterable[str], street: bool = False) -> str:
    """In the place of a street, "Chez Bernard" is a hamlet, and a bare name is the street's."""
    own = {word for name in firm_names for word in lexicon.letters(name)}
    for pattern, is_a_person in [(_INTRODUCED, _introduces_a_person), (_BARE, _is_a_bare_name)]:
        folded = Folded(part)
        for found in reversed(list(pattern.finditer(folded.flat))):
            words = [word for word in lexicon.letters(found["name"]) if word not in _NO_NAMES]
            if not set(words) <= own and not lexicon.is_brand(found["name"]) and is_a_person(found, words, street):
                start, end = folded.span(*found.span("name"))
                part = part[:start] + MASK + part[end:]
    return part


def _introduces_a_person(found: re.Match[str], words: list[str], street: bool) -> bool:
    if not found["care_of"]:
        spelt_out = found["name"].startswith(("mr", "mme", "mlle", "monsieur", "madame"))
        is_a_name = spelt_out or any(len(word) > 2 and lexicon.is_name_like(word) for word in words)
        return is_a_name and not lexicon.is_named_after(found.string, found.start())
    if found["title"]:
        return True
    if street:
        return _is_a_full_name(words)
    return not lexicon.SURE_FIRST_NAMES.isdisjoint(words) or lexicon.NEVER_NAMES.isdisjoint(words)


def _is_a_bare_name(found: re.Match[str], words: list[str], street: bool) -> bool:
    return not street and _is_a_full_name(words)


def _is_a_full_name(words: list[str]) -> bool:
    return (
        len(words) > 1
        and all(map(lexicon.is_name_like, words))
        and not lexicon.ALL_FIRST_NAMES.isdisjoint((words[0], words[-1]))
    )


def without_hosts(frames: Frames) -> Frames:
    """The `establishments`, `addresses` and `facts` among those tables. Each needs `firms`."""
    tables: Frames = {name: frames[name] for name in ("establishments", "addresses", "facts") if name in frames}
    changes = _changes([rows for name, rows in tables.items() if name != "facts"], frames["firms"])
    return {name: _changed(rows, changes) for name, rows in tables.items()} if changes else tables


def _changes(tables: list[pl.DataFrame], firms: pl.DataFrame) -> dict[str, dict[str, str]]:
    """By SIREN, each part of an address as it is written and as it may be shown."""
    parts = pl.concat(
        rows.select("siren", part=column, street=pl.lit(column == "street")).drop_nulls()
        for rows in tables
        for column in ("supplement", "street")
    ).filter(~pl.col("street") | pl.col("part").str.contains(_WORTH_A_LOOK))
    distinct = parts.select("part", "street").unique().rows()
    named = [part for part, street in distinct if without_host(part, (), street) != part]
    concerned = parts.filter(pl.col("part").is_in(named)).unique().join(firms, on="siren", how="left")
    changes: dict[str, dict[str, str]] = {}
    for row in concerned.iter_rows(named=True):
        shown = without_host(row["part"], filter(None, (row["name"], row["legal_name"])), row["street"])
        if shown != row["part"]:
            changes.setdefault(row["siren"], {})[row["part"]] = shown
    return changes


def _changed(rows: pl.DataFrame, changes: dict[str, dict[str, str]]) -> pl.DataFrame:
    concerned = pl.col("siren").is_in(list(changes))
    if "kind" in rows.columns:
        concerned &= pl.col("kind") == "address"
    positions = rows.select(concerned.arg_true()).to_series()
    for column in {"supplement", "street", "value"}.intersection(rows.columns) if len(positions) else ():
        cells = [_replaced(cell, changes[siren]) for siren, cell in rows[positions].select("siren", column).rows()]
        rows = rows.with_columns(rows[column].clone().scatter(positions, pl.Series(cells, dtype=pl.String)))
    return rows


def _replaced(cell: str | None, changes: dict[str, str]) -> str | None:
    for written, shown in changes.items():
        cell = cell and cell.replace(written, shown)
    return cell
