"""Asks every source. Each fails on its own, and one that is down is replaced by what it last said."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from multiprocessing.pool import ThreadPool
from pathlib import Path
from typing import NamedTuple

import polars as pl

from extractors.model import Fact
from kg.core.cache import AnswerCache, cache_key, open_answers
from kg.core.clock import instant, timestamp
from kg.core.http import reachable
from kg.core.progress import log
from kg.core.settings import Settings
from kg.core.urls import typed_url
from kg.core.workspace import Workspace
from kg.graph.tables import facts_table
from kg.sources.open_lists import afnic
from kg.sources.open_lists.registered import SOURCES, is_chosen
from kg.sources.open_lists.source import MAILBOX, ListRow, PublicFirms, Source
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
    with_mailboxes: bool = True
    fr_names: afnic.FrNames | None = None
    fr_names_outage: str | None = None

    @property
    def outages(self) -> list[str]:
        return list(filter(None, [*(reply.outage for reply in self.replies), self.fr_names_outage]))

    def leads(self) -> Iterable[tuple[str, str, str]]:
        """A SIREN, a URL and its source's key, best first. The domains of mailboxes come last, as one source."""
        for source, rows, *_ in self.replies:
            yield from ((siren, url, source.key) for siren, site in source.leads(rows) if (url := typed_url(site)))
        mailboxes = (row for reply in self.replies for row in reply.rows if MAILBOX in row and self.with_mailboxes)
        for siren, domain in dict.fromkeys((row["siren"], row["site"]) for row in mailboxes):
            if url := typed_url(domain):
                yield siren, url, MAILBOX

    def credits(self, site_sources: Iterable[str | None]) -> list[dict[str, str]]:
        """For a manifest. A share-alike licence binds the graph only if a site or a fact came from its source."""
        used = {*site_sources, *self.facts["extractor"].unique()}
        read = {reply.source.key for reply in self.replies if reply.rows}
        owed = [
            each.credit for key, each in SOURCES.items() if key in used or (key in read and not each.credit.share_alike)
        ]
        owed += [afnic.CREDIT] if self.fr_names else []
        return [{"name": credit.name, "url": credit.url, "licence": credit.licence} for credit in owed]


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
    firms, asked = public_firms(registry), {}
    # The services are asked at once. These threads, unlike an executor's, do not outlast an interruption.
    with open_answers(workspace.website_answers, instant(since)) as cache, ThreadPool(len(SOURCES) + 1) as threads:
        given = {
            key: [row for path in paths for row in SOURCES[key].read_file(path, firms)]
            for key, paths in files.items()
            if paths
        }
        for key, source in SOURCES.items():
            if key not in given and firms.sirens and is_chosen(key, settings):
                asked[key] = _ask(source, firms, settings, cache, threads)
        domains = threads.apply_async(_fr_names, (len(firms.sirens), settings))
        replies = [
            SourceReply(source, given[key]) if key in given else asked[key]()
            for key, source in SOURCES.items()
            if key in given or key in asked
        ]
        names, outage = domains.get()
    registered = _dated((fact for fact in registry.facts if fact.owner in firms.sirens), previous_facts)
    facts = pl.concat([registered, *(_facts(reply, firms, vocabulary, previous_facts) for reply in replies)])
    facts = _on_known_branches(facts, registry.establishments["siret"])
    return Listings(replies, facts, is_chosen(MAILBOX, settings), names, outage)


def public_firms(registry: Registry) -> PublicFirms:
    is_public = ~pl.col("restricted").fill_null(False)
    firms = registry.firms.lazy().filter(is_public)
    establishments = registry.establishments.lazy().filter(is_public).join(firms, on="siren", how="semi")
    return PublicFirms(frozenset(firms.select("siren").collect()["siren"]), firms, establishments)


def _ask(
    source: Source, firms: PublicFirms, settings: Settings, cache: AnswerCache, threads: ThreadPool
) -> Callable[[], SourceReply]:
    """Starts asking; the result waits for the reply. A list that is down, or out of reach, gives its last copy."""
    url = source.address(settings)

    def last_copy(outage: str | None = None) -> SourceReply:
        kept = cache.get("list", source.key, however_old=True) or {"rows": []}
        return SourceReply(source, [row for row in kept["rows"] if row["siren"] in firms.sirens], outage=outage)

    if not reachable(url, settings):
        return last_copy
    question = cache_key(url, sorted(firms.sirens))
    if (kept := cache.get("list", source.key)) and kept["question"] == question:
        return lambda: SourceReply(source, kept["rows"], is_current=True)
    fetching = threads.apply_async(_fetch, (source, firms, settings))

    def reply() -> SourceReply:
        try:
            rows = fetching.get()
        except ServiceError as error:
            log.warning("%s The build goes on without its news.", error)
            return last_copy(str(error).rstrip("."))
        cache.put("list", {source.key: {"question": question, "rows": rows}})
        return SourceReply(source, rows, is_current=True)

    return reply


def _fr_names(firms: int, settings: Settings) -> tuple[afnic.FrNames | None, str | None]:
    """AFNIC's list, if guessing may use it, and its outage."""
    if not (is_chosen("guess", settings) and is_chosen(afnic.KEY, settings)):
        return None, None
    try:
        return afnic.fr_names(settings, firms), None
    except (ServiceError, OSError) as error:
        outage = str(error) if isinstance(error, ServiceError) else f"AFNIC's list cannot be kept: {error.strerror}."
        log.warning("%s The build goes on without its news.", outage)
        return afnic.kept_names(settings), outage.rstrip(".")


def _fetch(source: Source, firms: PublicFirms, settings: Settings) -> list[ListRow]:
    log.info("Asking %s", source.name)
    try:
        return [row for row in source.fetch(firms, settings) if row["siren"] in firms.sirens]
    except (LookupError, TypeError, AttributeError, ValueError, pl.exceptions.PolarsError) as error:
        raise ServiceError(f"{source.service} sent a reply in an unknown form ({type(error).__name__}).") from error


def _facts(reply: SourceReply, firms: PublicFirms, vocabulary: Vocabulary, previous: pl.DataFrame) -> pl.DataFrame:
    source, rows = reply.source, reply.rows
    before = previous.filter(pl.col("kind") != "website", extractor=source.key)
    facts = _dated(source.facts(rows, vocabulary), before)
    if not reply.outage:
        return facts
    # The last copy may have been lost, or made before a firm joined the graph.
    unheard_of = firms.sirens - {row["siren"] for row in rows}
    return pl.concat([facts, before.filter(pl.col("siren").is_in(list(unheard_of)))])


def _dated(facts: Iterable[Fact], before: pl.DataFrame) -> pl.DataFrame:
    """A fact with no date keeps the one on which it was first seen, so that a rebuild does not count it as changed."""
    first_seen = before.group_by("siren", "kind", "value").agg(first_seen=pl.col("date").min())
    return (
        facts_table(facts)
        .join(first_seen, on=["siren", "kind", "value"], how="left")
        .with_columns(date=pl.coalesce(pl.col("date").replace("", None), "first_seen", pl.lit(timestamp())))
        .drop("first_seen")
    )


def _on_known_branches(facts: pl.DataFrame, sirets: pl.Series) -> pl.DataFrame:
    """What is said of an establishment outside the graph is still its firm's. Of like facts, the latest stays."""
    facts = facts.with_columns(siret=pl.when(pl.col("siret").is_in(sirets.implode())).then("siret"))
    latest_first = facts.sort("date", "quote", descending=True, maintain_order=True)
    return latest_first.unique(SAME_FACT, keep="first", maintain_order=True)
