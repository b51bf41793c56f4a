"""Brings under today's rule the facts of a snapshot that was made under a laxer one. Its readings may be gone."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

import polars as pl

from extractors.fields.phones import written_numbers
from extractors.model import SiteReading, Surroundings
from extractors.roles.surroundings import LINES_ABOVE, REACH
from kg.curation.privacy.care_of import without_hosts
from kg.curation.privacy.disclosure import CONTACT_KINDS, Disclosure, Identity, Row
from kg.curation.privacy.masking import MASK
from kg.graph.tables import SCHEMAS, Frames, Tables, as_written, facts_table, table_facts
from kg.pipeline.firm_facts import firm_records
from ontologies.text import Folded

_SOMEONE = "M. Xxx"  # stands where the earlier rule masked a name, so that the number beside it is still a person's


def reviewed(tables: Tables) -> Frames:
    """Every table, with people's names and contacts set apart."""
    written = {name: tables.read(name) for name in SCHEMAS}
    shown = written | without_hosts(written)
    rules = dict(_rules(written, shown["facts"]))
    return shown | {"facts": _judged(shown["facts"], rules), "texts": _masked(shown["texts"], rules)}


def _masked(texts: pl.DataFrame, rules: dict[str, Disclosure]) -> pl.DataFrame:
    shown = (
        {**row, "page": rule.page(row["page"]), "text": rule.mask(row["text"])}
        for row in texts.iter_rows(named=True)
        if (rule := rules.get(row["siren"]))
    )
    return pl.DataFrame(shown, schema=texts.schema)


def _judged(facts: pl.DataFrame, rules: dict[str, Disclosure]) -> pl.DataFrame:
    judged = []
    for fact, written in zip(table_facts(facts), table_facts(as_written(facts)), strict=True):
        if (rule := rules.get(fact.owner)) and fact.basis != "certified":
            now = rule.masked_fact(written)
            # What was masked or personal then stays so: the site's own list of its people is no longer at hand.
            quote = fact.evidence.quote and rule.mask(fact.evidence.quote)
            personal_quote = written.evidence.quote if quote != written.evidence.quote else None
            masked = replace(now.evidence, quote=quote)
            fact = replace(now, evidence=masked, personal=now.personal or fact.personal, personal_quote=personal_quote)
        judged.append(fact)
    return facts_table(judged)


def _rules(frames: Frames, facts: pl.DataFrame) -> Iterator[tuple[str, Disclosure]]:
    sites = frames["sites"].drop_nulls("url")
    pages = frames["texts"].rows_by_key("siren", named=True)
    contacts = as_written(facts).filter(pl.col("kind").is_in(CONTACT_KINDS)).rows_by_key("siren", named=True)
    for firm in firm_records(frames, sites).iter_rows(named=True):
        siren = firm["siren"]
        reading = SiteReading(texts={page["page"]: page["text"] for page in pages.get(siren, [])})
        identity = Identity.of(firm, firm["branches"] or [], firm["managers"] or [])
        yield siren, Disclosure(identity, firm["url"], reading, _contacts(contacts.get(siren, []), reading))


def _contacts(facts: list[Row], reading: SiteReading) -> dict[tuple[str, str], list[Surroundings]]:
    in_texts, in_quotes = _numbers(list(reading.texts.values())), _numbers([fact["quote"] or "" for fact in facts])
    return {(fact["kind"], fact["value"]): in_texts[fact["value"]] or in_quotes[fact["value"]] for fact in facts}


def _numbers(texts: list[str]) -> defaultdict[str, list[Surroundings]]:
    found = defaultdict(list)
    for folded in map(Folded, texts):
        text = folded.text
        for number, start, end in written_numbers(folded.flat):
            lines = text[max(0, start - REACH) : start].split("\n")[-LINES_ABOVE - 1 :]
            before = "\n".join(lines).replace(MASK, _SOMEONE)
            found[number].append(Surroundings(before, text[end : end + REACH].partition("\n")[0]))
    return found
