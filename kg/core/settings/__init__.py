"""Every setting, read from `ENSEIGNE_*` environment variables and the workspace's `settings.env`."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from kg.core.settings.crawl import CrawlSettings
from kg.core.settings.discover import DiscoverSettings
from kg.core.settings.general import GeneralSettings
from kg.core.settings.registry import RegistrySettings
from kg.core.settings.server import ServerSettings
from kg.core.settings.vocabulary import VocabularySettings
from ontologies.errors import InputError

ADDRESS = re.compile(r"enseigne_(\w+_url)")


class Settings(
    BaseSettings, GeneralSettings, VocabularySettings, RegistrySettings, CrawlSettings, ServerSettings, DiscoverSettings
):
    """Besides its fields, it keeps any name that ends in `_url`: each open list declares its own, and checks them."""

    model_config = SettingsConfigDict(env_prefix="ENSEIGNE_", extra="allow", env_file_encoding="utf-8-sig")

    @classmethod
    def settings_customise_sources(cls, *_: Any, **sources: Any) -> Any:
        return sources["init_settings"], _variables(sources["env_settings"]), _variables(sources["dotenv_settings"])


def _variables(source: Any) -> Callable[[], dict[str, Any]]:
    """Reads the fields and the addresses that the environment or a file sets, and nothing else."""
    addresses = {found[1]: url for name, url in source.env_vars.items() if (found := ADDRESS.fullmatch(name))}
    return lambda: addresses | {name: value for name, value in source().items() if name in Settings.model_fields}


def load_settings(workspace: Path | None = None, **overrides: Any) -> Settings:
    """Overrides that are None were not given, and leave the environment's value in place."""
    given = {name: value for name, value in overrides.items() if value is not None}
    if unknown := {name for name in given if name not in Settings.model_fields and not name.endswith("_url")}:
        raise InputError(f"Unknown setting: {', '.join(sorted(unknown))}.")
    given["_env_file"] = workspace / "settings.env" if workspace else None
    try:
        return Settings(**given)
    except ValidationError as error:
        faults = (f"ENSEIGNE_{str(fault['loc'][0]).upper()}: {fault['msg']}" for fault in error.errors())
        raise InputError("Bad setting. " + "; ".join(faults)) from None
