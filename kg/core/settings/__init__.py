"""Every setting, read from `ENSEIGNE_*` environment variables and the workspace's `settings.env`."""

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


class Settings(
    BaseSettings, GeneralSettings, VocabularySettings, RegistrySettings, CrawlSettings, ServerSettings, DiscoverSettings
):
    model_config = SettingsConfigDict(env_prefix="ENSEIGNE_", extra="ignore", env_file_encoding="utf-8-sig")


def load_settings(workspace: Path | None = None, **overrides: Any) -> Settings:
    """Overrides that are None were not given, and leave the environment's value in place."""
    given = {name: value for name, value in overrides.items() if value is not None}
    if unknown := given.keys() - Settings.model_fields.keys():
        raise InputError(f"Unknown setting: {', '.join(sorted(unknown))}.")
    given["_env_file"] = workspace / "settings.env" if workspace else None
    try:
        return Settings(**given)
    except ValidationError as error:
        faults = (f"ENSEIGNE_{str(fault['loc'][0]).upper()}: {fault['msg']}" for fault in error.errors())
        raise InputError("Bad setting. " + "; ".join(faults)) from None
