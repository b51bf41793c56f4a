"""The .rq files: the application's own queries, with safely bound values, and the examples."""

from pathlib import Path

from kg.core.files import data_folder


def example_files() -> dict[str, Path]:
    """By name. Those that call other endpoints come last."""
    folders = (data_folder("sparql") / name for name in ("examples", "federated"))
    return {path.stem: path for folder in folders for path in sorted(folder.glob("*.rq"))}
