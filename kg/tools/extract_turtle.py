"""What `extract --format turtle` prints: a site's facts, made, masked and emitted by the code that a build runs."""

from dataclasses import replace

import polars as pl
from pyoxigraph import RdfFormat, parse, serialize

from extractors.iris import minted
from extractors.rdf import fact_triples, owner_triples, written_address_triples
from kg.core.identifiers import siren_of
from kg.core.settings import Settings
from kg.core.urls import site_name
from kg.core.workspace import Workspace
from kg.curation.privacy.care_of import without_hosts
from kg.curation.privacy.disclosure import Identity
from kg.curation.privacy.forgotten import Forgotten
from kg.graph import tables
from kg.graph.snapshots import Snapshot, current_snapshot
from kg.pipeline.firm_facts import CANDIDATE, FirmFacts, firm_records
from kg.pipeline.readings import capped_texts
from kg.pipeline.recipe import DEFAULT_BASE
from kg.tools.extract import Extraction
from kg.vocabularies.current import vocabulary_for
from ontologies.errors import InputError
from ontologies.namespaces import PREFIXES


class TurtleWriter:
    """With a `siren`, the subject is that firm of the workspace's graph, and each triple is one that a build stores.

    Without, it is minted from the site's URL. Corrections and the geocoder, which come later in a build, are not run.
    """

    def __init__(
        self, workspace: Workspace | None, settings: Settings, lexicon: bool = True, siren: str | None = None
    ) -> None:
        self._base, self._registry = DEFAULT_BASE, tables.Frames()
        if siren is not None:
            if workspace is None:
                raise InputError("--siren names a firm of a graph: give its workspace too, with -w.")
            snapshot = current_snapshot(workspace)
            self._base, self._registry = snapshot.base_uri, _registry_rows(snapshot, siren_of(siren))
        self._vocabulary = vocabulary_for(workspace, settings, lexicon)
        self._forgotten = Forgotten.of(workspace) if workspace else Forgotten()
        self._personal = settings.publish_personal

    def turtle(self, extraction: Extraction) -> str:
        """A whole document, with its prefixes; nothing for a site that could not be read."""
        if extraction.error:
            return ""
        text = "\n".join(dict.fromkeys(self._lines(self._firm(extraction))))
        prefixes = {prefix: namespace for prefix, namespace in PREFIXES.items() if namespace in text}
        return (serialize(parse(text, RdfFormat.N_TRIPLES), format=RdfFormat.TURTLE, prefixes=prefixes) or b"").decode()

    def _firm(self, extraction: Extraction) -> FirmFacts:
        reading = replace(extraction.reading, texts=capped_texts(extraction.reading.texts))
        if not self._registry:
            return FirmFacts(minted(self._base, "owner", extraction.url), Identity([]), extraction.url, [], reading)
        record = firm_records(self._registry, self._registry["sites"]).row(0, named=True)
        if record["site"] != site_name(extraction.site):  # the graph's verdict is about another site
            record |= {"url": extraction.url, "shared": False}
        return FirmFacts.of(record, reading)

    def _lines(self, firm: FirmFacts) -> list[str]:
        facts = tables.facts_table(firm.recoded_facts(self._vocabulary)).filter(pl.col("extractor") != CANDIDATE)
        firms = self._registry.get("firms", tables.empty("firms"))
        frames = without_hosts({"firms": firms, "facts": facts, "addresses": tables.addresses_table(firm.addresses())})
        facts = self._forgotten.removed_from("facts", frames["facts"])
        if self._registry:
            facts = tables.disclosed("facts", facts, self._personal)
        else:  # with no SIREN to stand for them, saved pages keep their paths
            facts = tables.as_written(facts) if self._personal else facts.filter(personal=False)
        addresses = frames["addresses"].join(facts, on=["siren", "value"], how="semi", maintain_order="left")
        return [
            *owner_triples(firm.owner),
            *(line for fact in tables.table_facts(facts) for line in fact_triples(fact, self._base)),
            *(
                line
                for address in tables.table_addresses(addresses)
                for line in written_address_triples(address, self._base)
            ),
        ]


def _registry_rows(snapshot: Snapshot, siren: str) -> tables.Frames:
    names = ("firms", "establishments", "managers", "sites")
    frames = {name: snapshot.tables.read(name, pl.Series([siren])) for name in names}
    if frames["firms"].is_empty():
        raise InputError(f"SIREN {siren} is not in the graph. `enseigne status` shows what the graph covers.")
    if frames["firms"]["restricted"].item():
        raise InputError(f"SIREN {siren} is restricted in SIRENE: the graph takes nothing from its site.")
    return frames
