"""Reading the examples: URLs, files and folders of pages, plain text, or the site of a firm in the graph."""

import asyncio
from dataclasses import replace
from pathlib import Path

from extractors.html.document import decode
from extractors.html.limits import MAX_BYTES
from kg.core.identifiers import siren_of
from kg.core.progress import log
from kg.core.urls import is_local
from kg.core.workspace import Workspace
from kg.graph.snapshots import current_snapshot
from kg.sources.crawl.archive import Capture
from kg.sources.crawl.local import read_local
from kg.sources.discovery.crawl_log import LogEntry
from kg.sources.discovery.session import Session
from kg.sources.discovery.visiting import Visitor
from ontologies.errors import InputError, Message, joined

TEXT_SUFFIXES = (".txt", ".md")


def site_of_firm(workspace: Workspace, siren: str) -> tuple[str, str]:
    """The firm's site and its name."""
    siren, snapshot = siren_of(siren), current_snapshot(workspace)
    sites = snapshot.table("sites").filter(siren=siren, status="found").collect()["site"].drop_nulls()
    if sites.is_empty():
        raise InputError(Message("The graph has no website for the firm %(siren)s.", siren=siren))
    return sites[0], snapshot.table("firms").filter(siren=siren).collect()["name"][0] or siren


async def read_examples(session: Session, visitor: Visitor) -> None:
    """Reads the examples not read yet. One that fails is reported, and tried again at the next run."""
    crawl_log, examples = session.crawl_log, session.profile.examples
    crawl_log.keep_examples(examples)
    done = {entry.example for entry, _ in crawl_log.pages("example IS NOT NULL")}
    waiting = [example for example in examples if example not in done]
    outcomes = await asyncio.gather(*(_entries(example, session, visitor) for example in waiting))
    session.save_concepts()
    faults = []
    for example, entries in zip(waiting, outcomes, strict=True):
        for entry in entries:
            crawl_log.record(replace(entry, example=example))
        if not any(entry.reading and entry.reading.keywords for entry in entries):
            cause = entries[-1].reason or Message("it has no text")
            faults.append(Message("%(name)s: %(cause)s", name=example, cause=cause))
    if not any(reading.keywords for reading in session.examples()):
        raise InputError(Message("No example could be read. %(causes)s.", causes=joined("; ", faults)))
    for fault in faults:
        log.warning("An example is left out. %s.", fault)


async def _entries(example: str, session: Session, visitor: Visitor) -> list[LogEntry]:
    path = Path(example)
    if session.crawl_log.get("firm site") == example and (captures := visitor.archive.captures(example)):
        return [await visitor.read(capture) for capture in captures]
    if not is_local(example):
        return await visitor.visit(example)
    if not path.exists():
        return [LogEntry(example, "absent", reason=Message("no such file"))]
    if path.suffix.lower() in TEXT_SUFFIXES and path.is_file():
        with path.open("rb") as file:
            text = decode(file.read(MAX_BYTES))
        reading = visitor.reader.read_text(visitor.forgotten.clean(text))
        return [LogEntry(path.as_uri(), "read", reading=replace(reading, title=path.name))]
    return [await visitor.read(Capture(capture.page)) for capture in read_local(path, session.settings)]
