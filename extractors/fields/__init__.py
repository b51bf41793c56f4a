"""The values that patterns find in a page: a file for each kind, and a line for it in `registry.py`."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field

from extractors.fields.structured import PropertyReader
from extractors.html.pagetext import FieldMatch, PageText
from extractors.model import FactKind


@dataclass(frozen=True, kw_only=True)
class FieldKind(FactKind):
    """A kind of fact that is read on pages. It only finds occurrences: `extractors.roles` tells whose they are."""

    plural: str  # its key in the JSON that `extract` prints
    find: Callable[[PageText], Iterable[FieldMatch]] | None = None  # None if another finder gives its occurrences
    properties: Mapping[str, PropertyReader] = field(default_factory=dict)  # of schema.org, in JSON-LD or microdata
