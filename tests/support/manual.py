"""The manual's examples, as things to run."""

import re
import shlex


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)


def transcripts(page):
    """Each command of the page's console blocks, as arguments, with the output shown under it."""
    for block in blocks(page, "console"):
        for command, output in re.findall(r"^\$ enseigne (.*)\n((?:(?!\$ ).*\n)*)", block, re.MULTILINE):
            yield shlex.split(command, comments=True), output


def shows(expected, printed):
    """`...` stands for anything."""
    parts = (r"\s+".join(map(re.escape, part.split())) for part in expected.split("..."))
    return re.fullmatch(".*".join(parts), printed.strip(), re.DOTALL) is not None
