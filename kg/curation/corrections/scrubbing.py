"""Takes a firm's rejected numbers and mailboxes out of its quotations and page texts."""

from collections import defaultdict

import polars as pl

from kg.curation.corrections.correction import Correction, in_force
from kg.curation.privacy.forgotten import Forgotten, digest
from kg.graph.tables import Frames

CONTACTS = {"phone": "phone", "fax": "phone", "email": "email"}  # each kind of fact, and how it is written
PROSE = {"facts": ("quote", "personal_quote"), "texts": ("text",)}


def scrubbed(frames: Frames, corrections: list[Correction]) -> Frames:
    """The `facts` and `texts` tables. A number that was rejected as a phone and stands as a fax stays."""
    rejected = {
        (each.siren, CONTACTS[each.kind], each.value)
        for each in in_force(corrections)
        if each.action == "reject" and each.kind in CONTACTS
    }
    contacts = frames["facts"].filter(
        pl.col("siren").is_in([siren for siren, _, _ in rejected]), pl.col("kind").is_in(list(CONTACTS))
    )
    standing = contacts.select("siren", pl.col("kind").replace(CONTACTS), "value").iter_rows()
    digests: defaultdict[str, defaultdict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    for siren, kind, value in rejected - set(standing):
        digests[siren][kind].add(digest(kind, value))
    hidden = {
        siren: Forgotten(emails=frozenset(own["email"]), phones=frozenset(own["phone"]))
        for siren, own in digests.items()
    }
    return {name: _cleaned(frames[name], columns, hidden) for name, columns in PROSE.items()}


def _cleaned(rows: pl.DataFrame, columns: tuple[str, ...], hidden: dict[str, Forgotten]) -> pl.DataFrame:
    concerned = pl.col("siren").is_in(list(hidden))
    cleaned = [
        row | {column: hidden[row["siren"]].clean(row[column]) for column in columns if row[column]}
        for row in rows.filter(concerned).iter_rows(named=True)
    ]
    return pl.concat([rows.filter(~concerned), pl.DataFrame(cleaned, schema=rows.schema)])
