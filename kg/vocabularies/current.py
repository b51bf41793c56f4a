"""Where the vocabularies' files lie, and the vocabulary that they add up to."""

from pathlib import Path

from msgspec.json import decode, encode

from kg.core.cache import Cache, file_digest, per_user
from kg.core.settings import Settings
from kg.core.workspace import Workspace
from kg.vocabularies.decisions import DecisionStore
from ontologies.editing.decisions import Decision, with_decisions
from ontologies.loading.layers import Stack, VocabularyFiles, stack
from ontologies.vocabulary import Vocabulary


def imported_folders(workspace: Workspace | None, settings: Settings) -> list[Path]:
    """The user's cache, then the workspace, whose editions win."""
    return [settings.cache_dir / "vocabularies", *([workspace.imported_vocabularies] if workspace else [])]


def edits_folder(workspace: Workspace) -> Path:
    """The user's own schemes, and what they changed in the official ones with their own tools."""
    return workspace.decisions / "schemes"


def edit_files(workspace: Workspace | None) -> list[Path]:
    return sorted(edits_folder(workspace).glob("[!.]*.ttl")) if workspace else []


def active_decisions(workspace: Workspace | None) -> list[Decision]:
    return DecisionStore(workspace).active() if workspace else []


def current_layers(workspace: Workspace | None, settings: Settings) -> Stack:
    """Every statement as its file has it, for the jobs that must lose none."""
    return stack(VocabularyFiles.find(imported_folders(workspace, settings), edit_files(workspace), lexicon=True))


def vocabulary_for(workspace: Workspace | None, settings: Settings, lexicon: bool = True) -> Vocabulary:
    """The official schemes, the lexicon, the user's own files and the reviewers' decisions."""
    return with_decisions(undecided_vocabulary(workspace, settings, lexicon), active_decisions(workspace))


def undecided_vocabulary(workspace: Workspace | None, settings: Settings, lexicon: bool = True) -> Vocabulary:
    """The same, before the reviewers' decisions."""
    sources = VocabularyFiles.find(imported_folders(workspace, settings), edit_files(workspace), lexicon)
    entry = Cache.of(Vocabulary.__module__, [(file.name, file_digest(file)) for file in sources.files])
    kept = per_user(settings.cache_dir, "compiled-vocabularies", entry, lambda: encode(Vocabulary.of(stack(sources))))
    return decode(kept, type=Vocabulary)
