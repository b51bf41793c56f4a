"""What searches learned and need not ask again: which names exist, and which sites are not a firm's.

It holds no word of any page. Each entry has its own last day, so that they do not all lapse in one build.
"""

import zlib
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from enum import Enum

import msgspec

from kg.core.cache import AnswerCache, open_answers
from kg.core.clock import instant
from kg.core.urls import site_key
from kg.core.workspace import Workspace
from ontologies.errors import EnseigneError

SEARCHES = "searches.sqlite"


class Term(Enum):
    """The fewest and the most days for which an answer is believed."""

    SHORT = (35, 120)  # likely to change: a parked domain, the name that a young firm would register
    LONG = (120, 360)

    def until(self, subject: str) -> str:
        fewest, most = self.value
        days = fewest + zlib.crc32(subject.encode()) % (most - fewest + 1)
        return instant(datetime.now(UTC) + timedelta(days=days))[: len("2026-01-31")]


@dataclass
class Refusal:
    """Why a site is not one firm's."""

    why: str
    until: str
    grounds: str = ""  # on which it was a lead
    unread: bool = False  # it could not be judged
    links: list[str] = field(default_factory=list)  # where it sent the search


@dataclass
class FirmRecord:
    key: str = ""  # of the firm's registry record, which its refusals depend on
    names: dict[str, tuple[bool, str]] = field(default_factory=dict)  # whether each exists, and until when
    refusals: dict[str, Refusal] = field(default_factory=dict)  # by `site_key`

    def sites(self) -> set[str]:
        return {*self.refusals, *(name for name, (exists, _) in self.names.items() if exists)}


@dataclass
class SiteRecord:
    """What holds of a site whichever firm asks."""

    site: str
    until: str
    fault: str = ""  # why it is nobody's, or could not be read
    unread: bool = False
    down_since: str = ""
    sirens: list[str] = field(default_factory=list)  # all that it shows
    owners: list[str] = field(default_factory=list)  # those that it gives as its own
    departments: list[str] = field(default_factory=list)  # where it says that it is
    towns: int = 0  # how many it has an address in
    is_firm: bool = True  # if not, as for a directory, each firm must look for its own link there


class Memory:
    """Writes are gathered until `flush`."""

    def __init__(self, answers: AnswerCache) -> None:
        self.answers = answers
        self._unsaved: defaultdict[str, dict[str, object]] = defaultdict(dict)

    def firm(self, siren: str, key: str) -> FirmRecord:
        """Less what has lapsed."""
        record, now = msgspec.convert(self._get("firm", siren) or {}, FirmRecord), instant()
        names = {name: answer for name, answer in record.names.items() if answer[1] > now}
        refusals = {site: each for site, each in record.refusals.items() if each.until > now and record.key == key}
        return FirmRecord(key, names, refusals)

    def note_firm(self, siren: str, record: FirmRecord) -> None:
        self._put("firm", siren, record)

    def site(self, site: str) -> SiteRecord | None:
        """Even one that has lapsed."""
        return msgspec.convert(self._get("site", site_key(site)), SiteRecord | None)

    def note_site(self, record: SiteRecord) -> None:
        self._put("site", site_key(record.site), record)

    def sites(self) -> Iterator[SiteRecord]:
        return (msgspec.convert(record, SiteRecord) for _, record in self.answers.items_of("site"))

    def searched(self) -> dict[str, tuple[str, bool]]:
        """For each firm: when its search last ended, and whether it holds its site by SIREN or address."""
        return {siren: (ended, conclusive) for siren, (ended, conclusive) in self.answers.items_of("searched")}

    def note_searched(self, siren: str, conclusive: bool) -> None:
        self._put("searched", siren, (instant(), conclusive))

    def keep_only(self, is_kept: Callable[[str], bool], covers: Callable[[str], bool] | None = None) -> None:
        """Drops the other firms, those whose record names a site that `covers`, and the sites that only they knew."""
        self.flush()
        gone, known = [], set()
        for siren, stored in self.answers.items_of("firm"):
            record = msgspec.convert(stored, FirmRecord)
            if is_kept(siren) and not (covers and any(map(covers, _addresses(record)))):
                known |= record.sites()
            else:
                gone.append(siren)
        self.answers.drop("firm", gone)
        self.answers.drop("searched", [siren for siren in self.answers.keys_of("searched") if not is_kept(siren)])
        self.answers.drop("site", [site for site in self.answers.keys_of("site") if site not in known])

    def flush(self) -> None:
        while self._unsaved:
            self.answers.put(*self._unsaved.popitem())

    def _get(self, kind: str, key: str) -> object:
        return self._unsaved.get(kind, {}).get(key) or self.answers.get(kind, key)

    def _put(self, kind: str, key: str, value: object) -> None:
        self._unsaved[kind][key] = msgspec.to_builtins(value, enc_hook=str.__str__)  # a reason may be a `Message`


def _addresses(record: FirmRecord) -> Iterator[str]:
    yield from (f"https://{site}" for site in (*record.names, *record.refusals))
    for refusal in record.refusals.values():
        yield from refusal.links
        yield from (word for word in refusal.why.split() if word.startswith(("http://", "https://")))


@contextmanager
def remembering(workspace: Workspace) -> Iterator[Memory]:
    with open_answers(workspace.websites / SEARCHES, since="") as answers:
        memory = Memory(answers)
        try:
            yield memory
        finally:
            memory.flush()


def forget_searches(workspace: Workspace, sirens: Collection[str], covers: Callable[[str], bool] | None) -> None:
    """Strikes out these firms, the sites that show their SIRENs, and all that names a site that `covers`."""
    with suppress(EnseigneError), remembering(workspace) as memory:
        theirs = {site_key(each.site) for each in memory.sites() if any(siren in sirens for siren in each.sirens)}
        memory.answers.drop("site", theirs)

        def is_named(site: str) -> bool:
            return site_key(site) in theirs or bool(covers and covers(site))

        memory.keep_only(lambda siren: siren not in sirens, is_named if theirs or covers else None)
        return
    (workspace.websites / SEARCHES).unlink(missing_ok=True)  # it could not be cleaned
