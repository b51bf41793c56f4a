"""Runs the extractors on sites, on all cores and outside any build; and scores them on labels."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urljoin

from extractors.evaluation import Evaluation, Label, read_labels, score
from extractors.model import SiteReading
from extractors.site import SiteReader
from kg.core.progress import log, progress
from kg.core.settings import Settings
from kg.core.urls import domain_of, is_local, site_name
from kg.core.workspace import Workspace
from kg.pipeline.workers import run_tasks
from kg.sources.crawl import load_site
from kg.vocabularies.current import vocabulary_for
from kg.vocabularies.recoding import counterpart_shown
from ontologies.errors import EnseigneError, InputError
from ontologies.vocabulary import Vocabulary

SITES_PER_PROCESS = 4  # fewer do not repay starting one
_DIED = "The process that read {} died."

Group = list[tuple[int, str]]  # the sites of one domain, each after its place in the order given


@dataclass(frozen=True, slots=True)
class Extraction:
    """What was read on one site."""

    site: str  # as given
    reading: SiteReading = field(default_factory=SiteReading)
    home: str = ""  # the name of its first page
    url: str = ""
    error: str = ""  # why it could not be read; the reading is then empty
    naf2025: dict[str, str] = field(default_factory=dict)  # by rev. 2 code, where a successor stands out


def extract(
    sites: Sequence[str | Path], workspace: Workspace | None, settings: Settings, lexicon: bool = True
) -> Iterator[Extraction]:
    """Reads each site (URL, WARC, HTML file or folder), in order. A workspace adds its own vocabulary."""
    # One process alone visits a domain, so that its delay between requests holds.
    groups: dict[str, Group] = defaultdict(list)
    for index, site in enumerate(map(str, sites)):
        groups[domain_of(site_name(site))].append((index, site))
    waiting: dict[int, Extraction] = {}
    due = 0
    with progress("Reading sites", len(sites)) as advance:
        for done in _run(list(groups.values()), vocabulary_for(workspace, settings, lexicon), settings):
            waiting.update(done)
            advance(len(done))
            while due in waiting:
                yield waiting.pop(due)
                due += 1


def evaluate(labels: Path | str, workspace: Workspace | None, settings: Settings, lexicon: bool = True) -> Evaluation:
    """Scores the extractors on a file of labels. Its paths are relative to it; a labelled page is read alone."""
    path = Path(labels)
    labelled = read_labels(path)
    extractions = extract([_located(label, path) for label in labelled], workspace, settings, lexicon)

    def cases() -> Iterator[tuple[Label, SiteReading, str]]:
        for extraction, label in zip(extractions, labelled, strict=True):
            if extraction.error:
                log.warning("%s counts as empty: %s", label.name, extraction.error)
            yield label, extraction.reading, extraction.home

    evaluation = score(cases())
    if not (evaluation.measures or evaluation.rates):
        raise InputError(f"{path} labels nothing that can be scored, such as addresses, phones or naf.")
    return evaluation


def _located(label: Label, labels: Path) -> str:
    try:
        site = site_name(label.site or label.page, labels.parent)
        if label.site and label.page:
            return site_name(label.page, Path(site)) if is_local(site) else urljoin(site, label.page)
    except InputError as error:
        raise InputError(f"{labels}: {error}") from None
    return site


def _run(groups: list[Group], vocabulary: Vocabulary, settings: Settings) -> Iterator[dict[int, Extraction]]:
    processes = min(settings.jobs, len(groups) // SITES_PER_PROCESS)
    if processes < 2:
        reader = SiteReader(vocabulary)
        yield from (_read(group, reader, settings) for group in groups)
        return
    with TemporaryDirectory() as folder:
        vocabulary.save(saved := Path(folder, "vocabulary.json"))
        on_this_machine = settings.model_copy(update={"jobs": processes, "scheduler": None})
        for group, done in run_tasks(partial(_read_in_worker, saved, settings), groups, on_this_machine):
            yield done or {index: Extraction(site, error=_DIED.format(site)) for index, site in group}


def _read_in_worker(vocabulary: Path, settings: Settings, group: Group) -> dict[int, Extraction]:
    return _read(group, _worker_reader(vocabulary), settings)


@lru_cache(maxsize=1)
def _worker_reader(vocabulary: Path) -> SiteReader:
    return SiteReader(Vocabulary.load(vocabulary))


def _read(group: Group, reader: SiteReader, settings: Settings) -> dict[int, Extraction]:
    return {index: _extraction(site, reader, settings) for index, site in group}


def _extraction(site: str, reader: SiteReader, settings: Settings) -> Extraction:
    try:
        pages = load_site(site, settings)
    except (EnseigneError, OSError) as error:
        return Extraction(site, error=str(error))
    reading, vocabulary = reader.read(pages), reader.vocabulary
    successors = {
        found.code: vocabulary.concepts[successor].code
        for found in reading.assertions
        if (successor := counterpart_shown(vocabulary, found.concept, found.evidence.quote, reading.texts.values()))
    }
    return Extraction(site, reading, pages[0].name, pages[0].url, naf2025=successors)
