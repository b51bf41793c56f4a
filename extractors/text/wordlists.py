"""The word lists under `data/fr`: folded words parted by blanks, and comments after a "#"."""

from pathlib import Path

_FOLDER = Path(__file__).parents[1] / "data" / "fr"


def word_list(name: str) -> frozenset[str]:
    """In a list, "_" stands for the space within a phrase."""
    lines = (_FOLDER / f"{name}.txt").read_text(encoding="utf-8").splitlines()
    return frozenset(word.replace("_", " ") for line in lines for word in line.partition("#")[0].split())
