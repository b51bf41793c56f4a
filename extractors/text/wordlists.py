"""The one reader of the files under `data/fr`. A name has no suffix, and may have a folder: "people/surnames".

Words are parted by blanks, and "_" stands for the space within a phrase. In a text file, "#" starts a comment.
"""

import tomllib
from functools import cache
from pathlib import Path
from typing import Any

DATA_FOLDER = Path(__file__).parents[1] / "data" / "fr"


def split_words(text: str) -> tuple[str, ...]:
    """The words and phrases of a text, in order: "sarl societe_civile" gives two."""
    return tuple(word.replace("_", " ") for word in text.split())


def word_sequence(name: str) -> tuple[str, ...]:
    """The words and phrases of `name`.txt, in the file's order."""
    lines = (DATA_FOLDER / f"{name}.txt").read_text(encoding="utf-8").splitlines()
    return split_words(" ".join(line.partition("#")[0] for line in lines))


def word_list(name: str) -> frozenset[str]:
    """The words and phrases of `name`.txt."""
    return frozenset(word_sequence(name))


@cache
def data_table(name: str) -> dict[str, Any]:
    """The content of `name`.toml. It is read once and shared: do not change it."""
    return tomllib.loads((DATA_FOLDER / f"{name}.toml").read_text(encoding="utf-8"))


def word_group(name: str, key: str) -> frozenset[str]:
    """The words and phrases of one string of `name`.toml, a file that gathers several short lists."""
    return frozenset(split_words(data_table(name)[key]))


FIRST_NAMES = word_list("common_first_names")
