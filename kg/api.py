"""The Python API: one object that does what the command line does. Heavy code is imported when it is used."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from kg.core.workspace import DEFAULT_WORKSPACE, Workspace
from kg.graph.snapshots import Snapshot, current_snapshot, pin
from kg.pipeline.opening import open_workspace
from ontologies.errors import InputError

if TYPE_CHECKING:
    import rdflib

    from extractors.evaluation import Evaluation
    from kg.core.settings import Settings
    from kg.graph.validation import ValidationReport
    from kg.pipeline.removal import Removal
    from kg.search.results import Results
    from kg.sources.discovery.results import Discoveries
    from kg.tools.audit import Audit, AuditSample
    from kg.tools.doctor import DoctorReport as Diagnosis
    from kg.tools.enrich.enriching import Enrichment
    from kg.tools.extract import Extraction
    from kg.tools.territory import Listing
    from kg.tools.workbench.suggestions import SuggestedPhrase
    from kg.vocabularies.official.importing import ImportSummary

Texts = str | Sequence[str]
Paths = str | Path | Sequence[str | Path]


def _listed(given: Any) -> tuple[Any, ...]:
    return (given,) if isinstance(given, str | Path | int) else tuple(given)


class Enseigne:
    """A workspace and its settings. Keyword arguments override the `ENSEIGNE_*` settings: `offline=True`."""

    def __init__(self, workspace: str | Path = DEFAULT_WORKSPACE, **settings: Any) -> None:
        from kg.core.settings import load_settings

        self.root = Path(workspace)
        self.settings: Settings = load_settings(self.root, **settings)

    @property
    def workspace(self) -> Workspace:
        return open_workspace(self.root, settings=self.settings)

    @property
    def _existing(self) -> Workspace | None:
        return self.workspace if self.root.exists() else None

    @property
    def snapshot(self) -> Snapshot:
        """The published graph. `snapshot.table("facts")` gives one of its tables as a Polars frame."""
        snapshot = current_snapshot(self.workspace)
        snapshot.check_intact()
        return snapshot

    def build(
        self,
        *,
        communes: Texts = (),
        epcis: Texts = (),
        departments: Texts = (),
        regions: Texts = (),
        naf: Texts = (),
        registry: Paths = (),
        columns: Mapping[str, str] | None = None,
        websites: Paths = (),
        ban: Paths = (),
        rge: Paths = (),
        base_uri: str | None = None,
        include_closed: bool | None = None,
        lexicon: bool | None = None,
        replace: bool = False,
        allow_shrink: bool = False,
    ) -> Snapshot:
        """Builds and publishes. With no input it repeats the last build; inputs add to it, unless `replace`.

        A build that selects no firm, or loses many firms or sites, raises an `InputError` unless `allow_shrink`.
        """
        from kg.pipeline.attempt import ShrinkError
        from kg.pipeline.recipe import Recipe
        from kg.pipeline.run import build
        from kg.tools.enrich.lookup import review

        more = Recipe(
            communes=_listed(communes),
            epcis=_listed(epcis),
            departments=_listed(departments),
            regions=_listed(regions),
            naf=_listed(naf),
            registry=_listed(registry),
            columns=dict(columns or {}),
            websites=_listed(websites),
            ban=_listed(ban),
            rge=_listed(rge),
            base_uri=base_uri,
            include_closed=include_closed,
            lexicon=lexicon,
        ).anchored(Path.cwd())
        if not self.root.exists():
            more.check()  # so that a mistyped command leaves no folder behind
        workspace = open_workspace(self.root, create=True, settings=self.settings)
        try:
            snapshot = build(workspace, self.settings, more, replace=replace, allow_shrink=allow_shrink)
        except ShrinkError:
            review(workspace, self.settings)
            raise
        review(workspace, self.settings)
        return snapshot

    def rollback(self, snapshot: str | None = None) -> Snapshot:
        """Publishes again the previous snapshot, or the one named. Removals, restrictions and corrections stand."""
        from kg.pipeline.run import rollback

        return rollback(self.workspace, self.settings, snapshot)

    def apply(self) -> Snapshot:
        """Publishes the archived pages again under today's vocabulary and corrections, with no crawl."""
        from kg.pipeline.run import republish

        return republish(self.workspace, self.settings)

    def query(self, query: str | Path) -> list[dict[str, str]] | bool | rdflib.Graph:
        """Rows for SELECT, a boolean for ASK, else a graph. It takes a query, a file or an example's name."""
        from kg.sparql import local

        answer = local.query(self.workspace, query, self.settings)
        if "json" not in answer.media_type:
            import rdflib

            return rdflib.Graph().parse(data=answer.body, format="turtle")
        results = json.loads(answer.body)
        if "boolean" in results:
            return bool(results["boolean"])
        return [{name: term["value"] for name, term in row.items()} for row in results["results"]["bindings"]]

    def search(self, text: str, *, near: str | None = None, radius: float | None = None, limit: int = 10) -> Results:
        from kg.search.engine import search
        from kg.search.request import SearchRequest

        return search(self.snapshot, SearchRequest(text=text, near=near, radius=radius, limit=limit))

    def establishments(
        self,
        where: str = "",
        *,
        communes: Texts = (),
        epcis: Texts = (),
        departments: Texts = (),
        near: str = "",
        radius: float | str | None = None,
        staff: str | int = "",
        created: str | int = "",
        legal_forms: Texts = (),
        keep_unknown: bool = False,
        save: str | None = None,
        saved: str | None = None,
    ) -> Listing:
        """The complete set that passes a filter: `.rows` (a Polars frame), `.notes` and `.write(path)`."""
        from kg.tools.territory import Search, run_search

        search = Search(
            where=where,
            communes=_listed(communes),
            epcis=_listed(epcis),
            departments=_listed(departments),
            near=near,
            radius=radius,
            staff=str(staff),
            created=str(created),
            legal_forms=tuple(map(str, _listed(legal_forms))),
            keep_unknown=keep_unknown,
        )
        if saved and search != Search():
            raise InputError("A saved search has its own filter and area: give one or the other.")
        search, snapshot = Search.saved(self.workspace, saved) if saved else search, self.snapshot
        listing = run_search(snapshot, search, self.settings.publish_personal)
        if save:
            search.save(self.workspace, save, snapshot)
        return listing

    def diff(self, search: str | None = None, *, since: str | None = None) -> Listing:
        """What changed in a saved search, or in the whole graph, since its pin or the snapshot named."""
        from kg.tools.territory import differences

        return differences(self.workspace, self.settings, search, since)

    def pin(self, name: str, *, remove: bool = False) -> None:
        pin(self.workspace, name, None if remove else self.snapshot)

    def correct(self, siren: str, action: str, kind: str, value: str, *, author: str) -> None:
        """`action` is confirm, reject, add, restore or undo. `apply` or the next build publishes it."""
        from kg.curation.corrections import Correction, record

        record(self.workspace, [Correction(siren, action, kind, value, author)])

    def correct_from(self, path: str | Path, *, author: str) -> int:
        """Records a table of corrections, and returns their number."""
        from kg.curation.corrections import record_file

        return len(record_file(self.workspace, Path(path), author))

    def enrich(
        self,
        path: str | Path,
        output: str | Path | None = None,
        *,
        columns: Mapping[str, str] | None = None,
        publish: bool = False,
    ) -> Enrichment:
        """Answers every row of a list of SIRENs, SIRETs or names. Its firms stay out of the graph, unless `publish`."""
        from kg.tools.enrich.enriching import enrich

        return enrich(self.root, self.settings, Path(path), Path(output) if output else None, columns or {}, publish)

    def sample(
        self,
        sheet: str | Path,
        *,
        enriched: str | Path | None = None,
        size: int = 200,
        seed: int = 1,
        matches: bool = False,
    ) -> AuditSample:
        """Writes a stratified sample of the graph, or of an enriched file or its `matches`, as a sheet to review."""
        from kg.tools.audit import draw

        return draw(
            Path(enriched) if enriched else self.snapshot,
            Path(sheet),
            size,
            seed,
            self.settings.publish_personal,
            matches,
        )

    def audit(self, sheet: str | Path, *, correct_as: str | None = None) -> Audit:
        """Precision and recall from a reviewed sheet. `correct_as` also records its verdicts, signed by that name."""
        from kg.tools.audit import score

        return score(Path(sheet), (self.workspace, correct_as) if correct_as else None)

    def extract(self, *sites: str | Path, lexicon: bool = True) -> Iterator[Extraction]:
        """Reads sites outside any build. It needs no workspace, and uses the vocabulary of one that exists."""
        from kg.tools.extract import extract

        return extract(sites, self._existing, self.settings, lexicon)

    def evaluate(self, labels: str | Path, *, lexicon: bool = True) -> Evaluation:
        """Scores the extractors on a file of labelled sites or pages."""
        from kg.tools.extract import evaluate

        return evaluate(labels, self._existing, self.settings, lexicon)

    def import_vocabularies(self, source: str | Path | None = None) -> ImportSummary:
        """Completes NAF, CPF and ROME in this workspace, from their publishers or from a folder."""
        from kg.vocabularies.official.importing import import_vocabularies

        return import_vocabularies(
            self.settings,
            Path(source) if source else None,
            open_workspace(self.root, create=True, settings=self.settings),
        )

    def suggest(self, code: str, *, limit: int = 100, lexicon: bool = True) -> list[SuggestedPhrase]:
        """Phrases that this trade's sites use and the vocabulary lacks, best first."""
        from kg.tools.workbench.bench import Bench
        from kg.tools.workbench.suggestions import suggest

        bench = Bench.open(self.workspace, self.settings, lexicon)
        return suggest(bench, bench.concept(code), limit=limit)

    def discover(self, *examples: str | Path, strategy: str = "best", max_pages: int | None = None) -> Discoveries:
        """Finds pages and sites like the examples. The same examples resume the same crawl."""
        from kg.tools.discover.running import discover

        workspace = open_workspace(self.root, create=True, settings=self.settings)
        return discover(workspace, self.settings, examples, strategy=strategy, max_pages=max_pages)

    def explain(self, siren: str) -> dict[str, Any]:
        from kg.core.storage import Storage
        from kg.tools.explain import explain

        return explain(self.snapshot, Storage.of(self.workspace, self.settings), siren, self.settings)

    def validate(self) -> ValidationReport:
        from kg.graph.validation import validate_concepts, validate_store

        snapshot = self.snapshot
        return validate_store(snapshot.store_path(personal=True)) + validate_concepts(snapshot.vocabulary())

    def status(self) -> dict[str, Any]:
        from kg.pipeline.summary import status

        return status(self.workspace)

    def export(self, folder: str | Path, format: str = "nquads", shard_size: int = 100_000) -> list[Path]:
        from kg.graph.export import export

        return export(self.snapshot, Path(folder), format, self.settings.publish_personal, shard_size)

    def forget(self, *values: str) -> Removal:
        """Each value is a SIREN, a domain, a profile's address, an e-mail, a phone number or a person's name."""
        from kg.tools.forget import forget

        return forget(self.workspace, self.settings, values)

    def doctor(self) -> Diagnosis:
        """Tries each outside service: `.ok`, `.findings`. Its text can go in a bug report. It needs no workspace."""
        from kg.tools.doctor import diagnose

        return diagnose(self.settings)

    def serve(self) -> None:
        """Serves until interrupted."""
        from kg.web.server import serve

        serve(self.workspace, self.settings)
