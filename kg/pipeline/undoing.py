"""What a snapshot keeps for its corrections to be undone, and corrections laid over tables that were published."""

import hashlib
from collections import defaultdict
from collections.abc import Collection

import polars as pl

from kg.core.workspace import Workspace
from kg.curation.corrections import Correction, corrections
from kg.curation.corrections.applying import corrected, scrubbed
from kg.curation.corrections.originals import Originals
from kg.curation.site_pins import Decisions
from kg.graph.tables import SITES, Frames
from kg.pipeline.imported_facts import carried_over
from kg.pipeline.stages.decide import first_standing
from ontologies.vocabulary import Vocabulary


def corrected_firms(firms: pl.DataFrame, decided: list[Correction], decisions: Decisions) -> dict[str, str]:
    """For each of the public `firms` that people corrected, a digest that changes with what they decided."""
    said: defaultdict[str, list[object]] = defaultdict(list)
    for siren, sites in decisions.rejections.items():
        said[siren] += sites
    for correction in decided:
        said[correction.siren].append(correction)
    public = firms.filter(pl.col("siren").is_in(list(said)), ~pl.col("restricted"))["siren"]
    return {siren: hashlib.sha256(repr(said[siren]).encode()).hexdigest()[:16] for siren in public}


def original_rows(frames: Frames, sirens: Collection[str]) -> Frames:
    """Those of these firms' rows that the archive could not give again. A website's fact is there for its date."""
    own = {name: frames[name].filter(pl.col("siren").is_in(list(sirens))) for name in ("sites", "facts", "addresses")}
    given = carried_over(own["facts"], own["addresses"])
    links = own["facts"].filter(kind="website").unique(["siren", "value"], keep="first", maintain_order=True)
    return own | given | {"facts": pl.concat([given["facts"], links])}


def with_corrections(
    frames: Frames, originals: Originals, workspace: Workspace, vocabulary: Vocabulary
) -> tuple[Frames, Originals]:
    """A snapshot's tables under today's corrections. No page is read, so what was undone since waits for `apply`."""
    decided, decisions = corrections(workspace, vocabulary), Decisions.of(workspace)
    firms = corrected_firms(frames["firms"], decided, decisions)
    newly = firms.keys() - originals.firms.keys()
    rows = {name: pl.concat([originals.frames[name], more]) for name, more in original_rows(frames, newly).items()}
    concerned = pl.col("siren").is_in(list(firms))
    verdicts = frames["sites"].filter(concerned).to_dicts()
    standing = [first_standing([verdict], decisions) for verdict in verdicts]
    wrong = pl.col("siren").is_in([now["siren"] for was, now in zip(verdicts, standing, strict=True) if now != was])
    frames = frames | {
        "sites": pl.concat([frames["sites"].filter(~concerned), pl.DataFrame(standing, schema=SITES)]),
        "facts": frames["facts"].filter(~(wrong & ((pl.col("basis") == "observed") | (pl.col("kind") == "website")))),
        "texts": frames["texts"].filter(~wrong),
    }
    frames |= corrected(frames, decided, vocabulary)
    return frames | scrubbed(frames, decided), Originals(originals.firms | firms, rows, originals.second_sites)
