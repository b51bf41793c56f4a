"""Starting, resuming and correcting a session, in this thread or beside a server's requests."""

import shutil
import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from kg.core.i18n import languages, translate
from kg.core.progress import log
from kg.core.settings import Settings
from kg.core.urls import domain_of, site_key, site_name
from kg.core.workspace import Workspace, WorkspaceBusyError
from kg.sources.crawl.visiting import run
from kg.sources.discovery.leads import leads_file, offer_leads
from kg.sources.discovery.profile import NOTHING, OFFERED, Profile, merged
from kg.sources.discovery.results import Discoveries, results_of
from kg.sources.discovery.session import CRAWL_LOG_FILE, FEED_FILE, PROFILE_FILE, Session, crawling, folder_of, name_for
from kg.sources.discovery.visiting import Visitor
from kg.sources.websites.web_search import SearchEngine
from kg.tools.discover.crawling import FocusedCrawl
from kg.tools.discover.examples import read_examples, site_of_firm
from ontologies.errors import EnseigneError, InputError, Message

SEARCH_RESULTS = 100  # as in the paper; providers may give fewer
QUERY_TERMS = 3
_threads: dict[Path, threading.Thread] = {}
_starting = threading.Lock()


def discover(
    workspace: Workspace,
    settings: Settings,
    examples: Sequence[str | Path] = (),
    *,
    max_pages: int | None = None,
    max_seconds: float | None = None,
    monitor: bool = False,
    marks: Mapping[str, bool | None] | None = None,
    **options: Any,
) -> Discoveries:
    """Prepares a profile, with `prepare`'s options, and crawls for it. `marks` say which URLs are relevant."""
    name = prepare(workspace, settings, examples, **options)
    with Session(workspace, settings, name) as session:
        for url, relevant in (marks or {}).items():
            session.mark(url, relevant)
        _describe(session)
        if max_pages != 0:
            if not session.is_running:
                session.crawl_log.put("stop", None)
            crawl(session, max_pages, max_seconds, monitor=monitor)
        return conclude(session)


def prepare(
    workspace: Workspace,
    settings: Settings,
    examples: Sequence[str | Path] = (),
    *,
    name: str | None = None,
    firm: str | None = None,
    fresh: bool = False,
    **changes: Any,
) -> str:
    """Reads the examples (URLs, files or folders) or a firm's site, and writes the profile, whose name it returns.

    The same examples, or the same `name`, resume a profile. `changes` set its fields, such as `strategy` or `delta`.
    """
    given = [site_name(str(example)) for example in examples]
    firm_site, title = site_of_firm(workspace, firm) if firm else (None, None)
    given += [firm_site] if firm_site else []
    if not (name := name or (name_for(given) if given else None)):
        raise InputError(Message("Give at least one example page, a firm, or the name of a profile."))
    if skos := changes.get("skos"):
        changes["skos"] = str(Path(skos).resolve())
    folder = folder_of(workspace, name)
    if is_new := bool(given) and not (folder / PROFILE_FILE).exists():
        skos = str(settings.discovery_skos.resolve()) if settings.discovery_skos else ""
        profile = Profile.checked(
            {"examples": [], "title": title or "", "linker": settings.discovery_linker, "skos": skos}
        )
        profile.changed(**changes).save(folder / PROFILE_FILE, {})
    elif fresh and folder.exists():
        _clear(workspace, settings, name)
    try:
        with Session(workspace, settings, name) as session:
            if firm_site:
                session.crawl_log.put("firm site", firm_site)
            _apply(session, given, changes)
    except EnseigneError:
        if is_new:
            shutil.rmtree(folder, ignore_errors=True)
        raise
    return name


def crawl(
    session: Session, max_pages: int | None = None, max_seconds: float | None = None, *, monitor: bool = False
) -> None:
    budget = session.settings.discovery_max_pages if max_pages is None else max_pages

    async def work() -> None:
        async with Visitor(session) as visitor:
            going = FocusedCrawl(session, visitor, max_seconds)
            await (going.monitor(budget, lambda: conclude(session)) if monitor else going.run(budget))

    with crawling(session.folder):
        if monitor:
            log.info("Monitoring until interrupted. Alerts go to %s", session.folder / FEED_FILE)
        run(work())
    outcomes = ", ".join(f"{count:,} {status}" for status, count in session.crawl_log.counts().items())
    waiting = session.crawl_log.get("progress", {}).get("waiting", 0)
    log.info("Pages so far: %s. Links waiting: %s.", outcomes or "none", waiting)


def conclude(session: Session) -> Discoveries:
    """The results, once compared with a search engine and offered to the next build as leads."""
    results = results_of(session)
    compare_with_search(session, results)
    if count := offer_leads(session, results):
        log.info("%d company sites are leads for the next build, in %s", count, leads_file(session.workspace))
    return results


def _apply(session: Session, given: list[str], changes: dict[str, Any]) -> None:
    before = session.profile
    examples: dict[str, str] = {}
    # A file that has gone was read before, and must not stop the crawl.
    earlier = [text if Path(text).is_absolute() else site_name(text) for text in before.examples]
    for example in [*earlier, *given]:
        examples.setdefault(site_key(example), example)
    profile = before.changed(**changes, examples=list(examples.values()))
    linker = [profile.linker, profile.skos]
    if session.examples() and session.crawl_log.get("linker") != linker:
        raise InputError(
            Message(
                "The pages of %(name)s were read with another linker. Add --fresh to start again.", name=session.name
            )
        )
    session.crawl_log.put("linker", linker)
    session.save(profile)

    async def work() -> None:
        async with Visitor(session) as visitor:
            await read_examples(session, visitor)

    run(work())
    session.update()


def _clear(workspace: Workspace, settings: Settings, name: str) -> None:
    """The crawl and its feedback go; the user's own edits of the profile stay."""
    with crawling(folder := folder_of(workspace, name)):
        with suppress(InputError), Session(workspace, settings, name) as session:  # the crawl log may be damaged
            session.save(merged(session.profile, session.crawl_log.get("suggested", NOTHING), NOTHING))
        for path in [*folder.glob(f"{CRAWL_LOG_FILE}*"), folder / FEED_FILE]:
            path.unlink(missing_ok=True)


def _describe(session: Session) -> None:
    profile, concepts = session.profile, session.concept_labels()
    log.info("Profile %s; to drop, reweight, add or exclude terms, edit %s", session.name, session.profile_path)
    log.info("Keywords: %s", ", ".join(text for text, _ in profile.heaviest(profile.keywords)[:OFFERED]))
    if labels := [concepts[iri] for iri, _ in profile.heaviest(profile.concepts) if iri in concepts]:
        log.info("Concepts: %s", "; ".join(labels[:OFFERED]))
    elif profile.linker != "none":
        log.warning("The %s linker found no concept in the examples, so keywords alone are used.", profile.linker)


def compare_with_search(session: Session, results: Discoveries) -> None:
    """Marks the sites that a search engine does not show. Providers forbid storing their results, so none is kept."""
    profile, last = results.profile, session.crawl_log.get("search", {"query": "", "absent": {}})
    query = profile.query or " ".join(text for text, _ in profile.heaviest(profile.keywords)[:QUERY_TERMS])
    domains = {domain_of(site.home) for site in results.sites}
    if not query or not domains or (query == last["query"] and domains <= last["absent"].keys()):
        return
    try:
        if not (search := SearchEngine.of(session.settings)):
            return
        urls = search.results(query, SEARCH_RESULTS)
    except EnseigneError as error:
        log.warning("%s The sites were not compared with a search engine's.", error)
        return
    shown = set(map(domain_of, urls))
    absent = {domain: domain not in shown for domain in domains}
    session.crawl_log.put("search", {"query": query, "results": len(urls), "absent": absent})
    for site in results.sites:
        site.absent_from_search = absent[domain_of(site.home)]
    log.info("%d of %d sites are absent from the top %d for %r.", sum(absent.values()), len(absent), len(urls), query)


def is_busy(session: Session) -> bool:
    thread = _threads.get(session.folder)
    return bool(thread and thread.is_alive()) or session.is_running


def start_in_background(session: Session, max_pages: int, max_seconds: float | None, *, monitor: bool) -> None:
    """Crawls in a thread. A crawl that dies with the server resumes like any other."""

    def work() -> None:
        with Session(session.workspace, session.settings, session.name) as own:
            try:
                own.update()
                crawl(own, max_pages, max_seconds, monitor=monitor)
                conclude(own)
            except (EnseigneError, OSError) as error:
                stopped = Message("The crawl of %(name)s stopped. %(cause)s", name=own.name, cause=error)
                log.warning("%s", stopped)
                own.crawl_log.put("failure", {lang: translate(stopped, lang) for lang in languages()})

    with _starting:
        if is_busy(session):
            raise WorkspaceBusyError(Message("The profile %(name)s is already being crawled.", name=session.name))
        for name in ("failure", "progress", "stop"):
            session.crawl_log.put(name, None)
        _threads[session.folder] = thread = threading.Thread(target=work, daemon=True)
        thread.start()
