"""What a workspace is built from. A bare build repeats it, more inputs add to it, and only `replace` shrinks it."""

import json
import re
from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError

from kg.core.files import write_text
from kg.core.progress import log
from ontologies.errors import InputError

DEFAULT_BASE = "http://localhost:8000/"
AREA = ("communes", "epcis", "departments", "regions")
FILES = ("registry", "websites", "ban", "rge")


class Recipe(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)

    communes: tuple[str, ...] = ()
    epcis: tuple[str, ...] = ()
    departments: tuple[str, ...] = ()
    regions: tuple[str, ...] = ()
    naf: tuple[str, ...] = ()
    sirens: tuple[str, ...] = ()  # or SIRETs: added by `enrich`, whatever their place and activity
    registry: tuple[Path, ...] = ()
    websites: tuple[Path, ...] = ()
    ban: tuple[Path, ...] = ()
    rge: tuple[Path, ...] = ()
    columns: dict[str, str] = {}
    # None: not said, so the remembered choice stands.
    live: bool | None = None  # the area also comes from the registry's services
    include_closed: bool | None = None
    lexicon: bool | None = None
    base_uri: str | None = None

    @property
    def has_area(self) -> bool:
        return any(getattr(self, name) for name in AREA)

    @property
    def base(self) -> str:
        base = self.base_uri or DEFAULT_BASE
        if not re.fullmatch(r"https?://[A-Za-z0-9.-]+(:\d{1,5})?(/([\w.~/-]|%[0-9A-Fa-f]{2})*)?", base, re.ASCII):
            raise InputError(f"--base-uri must be a plain http(s) address such as {DEFAULT_BASE}, not {base!r}.")
        return base.removesuffix("/") + "/"

    def check(self) -> None:
        _ = self.base
        if not (self.registry or self.has_area or self.naf or self.sirens):
            raise InputError("Nothing to build from. Name a place (--commune, --department…) or a file (--registry).")
        for path in self.files():
            if not path.is_file():
                raise InputError(f"{path} is not a file. If an earlier build used it, put it back or use --replace.")

    def extended(self, more: Self) -> Self:
        joined = {
            name: _appended(getattr(self, name), getattr(more, name)) for name in (*AREA, "naf", "sirens", *FILES)
        }
        if self.registry and more.has_area and not self.has_area:
            log.warning("This workspace already takes every place in its files. To narrow it, add --replace.")
            joined.update(dict.fromkeys(AREA, ()))
        if (self.registry or self.has_area) and more.naf and not self.naf:
            log.warning("This workspace already takes every activity. To narrow it, add --replace.")
            joined["naf"] = ()
        choices = more.model_dump(include={"live", "include_closed", "lexicon", "base_uri"}, exclude_none=True)
        if not joined["registry"] and (self.has_area or more.has_area or joined["naf"]):
            choices["live"] = True
        return self.model_copy(update={**joined, **choices, "columns": self.columns | more.columns})

    def anchored(self, folder: Path) -> Self:
        """With relative file names taken from that folder."""
        return self.model_copy(
            update={name: tuple((folder / path).resolve() for path in getattr(self, name)) for name in FILES}
        )

    @property
    def source_files(self) -> dict[str, tuple[Path, ...]]:
        """By the key of an open list, the files that are read in place of its service."""
        return {"rge": self.rge}

    def files(self) -> list[Path]:
        return [path for name in FILES for path in getattr(self, name)]

    def shown(self) -> dict[str, Any]:
        """For a snapshot's manifest, which may be published: files by name only."""
        files = {name: [path.name for path in getattr(self, name)] for name in FILES if getattr(self, name)}
        return self.model_dump(exclude_defaults=True, exclude={"sirens"}) | files

    def save(self, path: Path) -> None:
        """Files inside the workspace are named relative to it, so that it can be moved."""
        root = path.parent
        portable = {
            name: [
                (file.relative_to(root) if file.is_relative_to(root) else file).as_posix()
                for file in getattr(self, name)
            ]
            for name in FILES
        }
        saved = self.model_dump(exclude_defaults=True) | {name: files for name, files in portable.items() if files}
        write_text(path, json.dumps(saved, indent=1, ensure_ascii=False) + "\n")

    @classmethod
    def load(cls, path: Path) -> Self:
        if not path.exists():
            return cls()
        try:
            return cls.model_validate_json(path.read_text(encoding="utf-8-sig")).anchored(path.parent)
        except ValidationError as error:
            raise InputError(f"{path} is damaged ({error.errors()[0]['msg']}). Mend it, or use --replace.") from None


def _appended(old: tuple[object, ...], new: tuple[object, ...]) -> tuple[object, ...]:
    """What is given again moves to the end, since a later registry file updates an earlier one."""
    again = set(new)
    return tuple(dict.fromkeys([*(item for item in old if item not in again), *new]))
