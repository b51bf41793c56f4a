"""The editable list of domains that are never a firm's own site."""

from pathlib import Path

from kg.core.urls import host_of, typed_url
from kg.core.workspace import Workspace
from ontologies.errors import InputError


def blacklist(workspace: Workspace | None = None) -> frozenset[str]:
    domains = set(_lines(Path(__file__).with_suffix(".txt")))
    if workspace and (own := workspace.decisions / "blacklist.txt").exists():
        for line in _lines(own):
            if not (url := typed_url(line.lstrip("!*. "))):
                raise InputError(f"{own}: {line!r} is not a domain.")
            (domains.discard if line.startswith("!") else domains.add)(host_of(url).removeprefix("www."))
    return frozenset(domains)


def _lines(path: Path) -> list[str]:
    lines = (line.partition("#")[0].strip() for line in path.read_text("utf-8-sig", errors="replace").splitlines())
    return [line for line in lines if line]
