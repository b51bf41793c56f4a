"""Moments as text, in UTC."""

from datetime import UTC, datetime


def timestamp(moment: datetime | None = None) -> str:
    return (moment or datetime.now(UTC)).astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def instant(moment: datetime | str | None = None) -> str:
    """A timestamp fine enough to tell which of two builds an answer belongs to. Instants sort as text."""
    moment = datetime.fromisoformat(moment) if isinstance(moment, str) else moment or datetime.now(UTC)
    return moment.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%S.%fZ")
