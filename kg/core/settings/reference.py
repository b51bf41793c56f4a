"""The settings as a reference page."""

import json
from collections.abc import Iterable

from pydantic import BaseModel
from pydantic.fields import FieldInfo

from kg.core.settings import Settings
from kg.core.settings.crawl import CrawlSettings

TITLES = {
    "GeneralSettings": "General",
    "VocabularySettings": "Vocabularies",
    "RegistrySettings": "Registry and geocoder",
    "CrawlSettings": "Crawler and websites",
    "ServerSettings": "Server",
    "DiscoverSettings": "Discovery",
}
INTRODUCTION = """# Settings

Set them as environment variables, as `NAME=value` lines in the workspace's `settings.env`, or in Python as lower-case
keywords without the prefix. A command's option wins over the environment, which wins over the file.
`enseigne settings` prints this page.
"""


def reference(addresses: Iterable[tuple[str, str, str]]) -> str:
    """`addresses` are the open lists' own settings: a name, a default and a meaning."""
    lines = [INTRODUCTION]
    for part in Settings.__bases__[1:]:
        assert issubclass(part, BaseModel)
        lines += [f"## {TITLES[part.__name__]}", "", "| Name | Default | Meaning |", "| --- | --- | --- |"]
        lines += [
            f"| `ENSEIGNE_{name.upper()}` | {_default(field)} | {field.description} |"
            for name, field in part.model_fields.items()
        ]
        if part is CrawlSettings:
            lines += [f"| `ENSEIGNE_{name.upper()}` | `{url}` | {meaning} |" for name, url, meaning in addresses]
        lines.append("")
    return "\n".join(lines)


def _default(field: FieldInfo) -> str:
    if field.default_factory or field.default is None:
        return ""  # none, or one that depends on the machine
    return f"`{field.default if isinstance(field.default, str) else json.dumps(field.default, default=str)}`"
