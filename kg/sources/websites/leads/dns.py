"""Keeps the guessed names that exist."""

from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from kg.core.settings import Settings
from kg.sources.crawl.guard import FetchError, look_up
from kg.sources.websites.memo import Memo
from ontologies.errors import ServiceError

BATCH = 500


def can_resolve(settings: Settings) -> bool:
    return not settings.offline or bool(settings.resolve)


def existing(names: Iterable[str], settings: Settings, memo: Memo) -> dict[str, bool | None]:
    """Whether each name, or its `www`, has an address; None where DNS failed for that name alone."""
    if settings.offline:
        return {name: _exists(name, settings) for name in names}
    answers = {name: memo.get("dns", name) for name in names}
    unknown = [name for name, answer in answers.items() if answer is None]
    with ThreadPoolExecutor(settings.dns_lookups) as threads:
        for start in range(0, len(unknown), BATCH):
            batch = unknown[start : start + BATCH]
            _check_witness(settings)
            found = dict(zip(batch, threads.map(partial(_exists, settings=settings), batch), strict=True))
            _check_witness(settings)
            memo.put("dns", {name: answer for name, answer in found.items() if answer is not None})
            answers |= found
    return answers


def _check_witness(settings: Settings) -> None:
    """Cut off from the network, some systems say of every name that it does not exist."""
    if not _exists(settings.dns_witness, settings):
        raise ServiceError(f"DNS is down: {settings.dns_witness} does not resolve.")


def _exists(name: str, settings: Settings) -> bool | None:
    for host in (name, f"www.{name}"):
        if host in settings.resolve or f"{host}:443" in settings.resolve:
            return True
    for host in (name, f"www.{name}"):
        try:
            return bool(look_up(host, 443, settings))
        except FetchError as error:
            if error.kind != "absent":
                return None
    return False
