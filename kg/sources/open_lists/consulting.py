"""Asks every source. Each fails on its own, and one that is down is replaced by what it last said."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import polars as pl

from kg.core.cache import AnswerCache, cache_key, open_answers
from kg.core.clock import instant, timestamp
from kg.core.http import reachable
from kg.core.progress import log
from kg.core.settings import Settings
from kg.core.urls import typed_url
from kg.core.workspace import Workspace
from kg.graph.tables import empty, facts_table
from kg.sources.open_lists.registered import SOURCES, is_chosen
from kg.sources.open_lists.source import ListRow, PublicFirms, Source
from kg.sources.registry import Registry
from ontologies.errors import ServiceError
from ontologies.vocabulary import Vocabulary

SAME_FACT = ["siren", "siret", "kind", "value"]


class SourceReply(NamedTuple):
    """What one source has on a build's firms."""

    source: Source
    rows: list[ListRow]
    is_current: bool = False  # its service answered in this build
    outage: str | None = None


@dataclass(frozen=True)
class Listings:
    """What all the sources have on a build's firms."""

    replies: list[SourceReply]
    facts: pl.DataFrame  # rows of the facts table

    @property
    def outages(self) -> list[str]:
        return [reply.outage for reply in self.replies if reply.outage]

    def leads(self) -> Iterable[tuple[str, str, str]]:
        """A SIREN, a URL and its source's key, best first."""
        for source, rows, *_ in self.replies:
            yield from ((siren, url, source.key) for siren, site in source.leads(rows) if (url := typed_url(site)))

    def credits(self, site_sources: Iterable[str | None]) -> list[dict[str, str]]:
        """For a manifest. A share-alike licence binds the graph only if a site or a fact came from its source."""
        used = {*site_sources, *self.facts["extractor"].unique()}
        read = {reply.source.key for reply in self.replies if reply.rows or reply.is_current}
        return [
            {"name": source.credit.name, "url": source.credit.url, "licence": source.credit.licence}
            for key, source in SOURCES.items()
            if key in used or (key in read and not source.credit.share_alike)
        ]


def consult(
    registry: Registry,
    workspace: Workspace,
    settings: Settings,
    vocabulary: Vocabulary,
    *,
    files: Mapping[str, Sequence[Path]],
    previous_facts: pl.DataFrame,
    since: str | None = None,
) -> Listings:
    """A source that has `files`, by its key, is read from them. What was fetched from `since` on is not asked again."""
    firms, replies = public_firms(registry), []
    with open_answers(workspace.website_answers, instant(since)) as cache:
        for key, source in SOURCES.items():
            if paths := files.get(key):
                replies.append(SourceReply(source, [row for path in paths for row in source.read_file(path, firms)]))
            elif firms.sirens and is_chosen(key, settings):
                replies.append(_ask(source, firms, settings, cache))
    facts = pl.concat([empty("facts"), *(_facts(reply, firms, vocabulary, previous_facts) for reply in replies)])
    return Listings(replies, _on_known_branches(facts, registry.establishments["siret"]))


def public_firms(registry: Registry) -> PublicFirms:
    is_public = ~pl.col("restricted").fill_null(False)
    firms = registry.firms.lazy().filter(is_public)
    establishments = registry.establishments.lazy().filter(is_public).join(firms, on="siren", how="semi")
    return PublicFirms(frozenset(firms.select("siren").collect()["siren"]), firms, establishments)


def _ask(source: Source, firms: PublicFirms, settings: Settings, cache: AnswerCache) -> SourceReply:
    """A list that is down, or out of reach offline, is replaced by its last copy."""
    url, outage = source.address(settings), None
    if reachable(url, settings):
        question = cache_key(url, sorted(firms.sirens))
        if (kept := cache.get("list", source.key)) and kept["question"] == question:
            return SourceReply(source, kept["rows"], is_current=True)
        try:
            rows = _fetch(source, firms, settings)
        except ServiceError as error:
            log.warning("%s The build goes on without its news.", error)
            outage = str(error).rstrip(".")
        else:
            cache.put("list", {source.key: {"question": question, "rows": rows}})
            return SourceReply(source, rows, is_current=True)
    kept = cache.get("list", source.key, however_old=True) or {"rows": []}
    return SourceReply(source, [row for row in kept["rows"] if row["siren"] in firms.sirens], outage=outage)


def _fetch(source: Source, firms: PublicFirms, settings: Settings) -> list[ListRow]:
    log.info("Asking %s", source.name)
    try:
        return [row for row in source.fetch(firms, settings) if row["siren"] in firms.sirens]
    except (LookupError, TypeError, AttributeError, ValueError) as error:
        raise ServiceError(f"{source.service} sent a reply in an unknown form ({type(error).__name__}).") from error


def _facts(reply: SourceReply, firms: PublicFirms, vocabulary: Vocabulary, previous: pl.DataFrame) -> pl.DataFrame:
    source, rows = reply.source, reply.rows
    before = previous.filter(pl.col("kind") != "website", extractor=source.key)
    # A fact keeps the date on which it was first seen, so that a rebuild does not count it as changed.
    first_seen = before.group_by("siren", "kind", "value").agg(first_seen=pl.col("date").min())
    facts = (
        facts_table(source.facts(rows, vocabulary))
        .join(first_seen, on=["siren", "kind", "value"], how="left")
        .with_columns(date=pl.coalesce(pl.col("date").replace("", None), "first_seen", pl.lit(timestamp())))
        .drop("first_seen")
    )
    if not reply.outage:
        return facts
    # The last copy may have been lost, or made before a firm joined the graph.
    unheard_of = firms.sirens - {row["siren"] for row in rows}
    return pl.concat([facts, before.filter(pl.col("siren").is_in(list(unheard_of)))])


def _on_known_branches(facts: pl.DataFrame, sirets: pl.Series) -> pl.DataFrame:
    """What is said of an establishment outside the graph is still its firm's. Of like facts, the latest stays."""
    facts = facts.with_columns(siret=pl.when(pl.col("siret").is_in(sirets.implode())).then("siret"))
    latest_first = facts.sort("date", "quote", descending=True, maintain_order=True)
    return latest_first.unique(SAME_FACT, keep="first", maintain_order=True)
