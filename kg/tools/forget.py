"""`forget`: reads what a request names and what goes with it, then has the pipeline remove it all."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import phonenumbers
import polars as pl
from stdnum.fr import siren as sirens
from stdnum.fr import siret as sirets

from extractors.fields.profiles import profile_url
from extractors.text.wordlists import FIRST_NAMES
from kg.core.progress import log
from kg.core.settings import Settings
from kg.core.storage import Storage
from kg.core.urls import bare_host, host_of, is_under, site_key, typed_url
from kg.core.workspace import Workspace
from kg.curation.privacy.forgotten import Forgotten, as_kept
from kg.curation.privacy.masking import MAILBOX
from kg.curation.privacy.names import Names, kept_name, known_at
from kg.graph.snapshots import Pending, Snapshot, all_snapshots
from kg.pipeline.history import readable_snapshots
from kg.pipeline.readings import Readings
from kg.pipeline.removal import Removal, finish
from ontologies.errors import InputError
from ontologies.text import words

Entry = tuple[str, str]  # a kind and a value
# What a domain looks like when a space or a comma has taken its dot's place.
_BROKEN_DOMAIN = re.compile(r"^(?:www|https?)\b|[\s,](?:fr|com|net|org|eu|info|biz|bzh|example)$", re.I)
_PHONE = re.compile(r"\d(?:[\s.()-]{0,3}\d){8,}")


def forget(workspace: Workspace, settings: Settings, values: Sequence[str]) -> Removal:
    """Takes these values out of the graph and of every copy, and keeps them out of later builds."""
    if not values:
        raise InputError("Name something to forget.")
    identified = [identify(value) for value in values]
    with workspace.building():
        Forgotten.of(workspace)  # a list that cannot be read is refused before the graph is withheld
        request = RemovalRequest(readable_snapshots(workspace), Readings(Storage.of(workspace, settings)))
        held = [snapshot.id for snapshot in all_snapshots(workspace)]
        entries = [[kind, as_kept(kind, value)] for each in identified for kind, value in request.entries(*each)]
        Pending(held, held, entries, storage=settings.storage).record(workspace)
        return finish(workspace, settings)


def identify(given: str) -> Entry:
    """The kind of a value, and its usual spelling."""
    value = given.strip().removeprefix("mailto:").removeprefix("tel:")
    digits = re.sub(r"[\s.]", "", value)
    if "@" in value and MAILBOX.fullmatch(value):
        return "email", value.lower()
    if sirens.is_valid(digits) or sirets.is_valid(digits):
        return "siren", digits[:9]
    # Nine bare digits that fail their check are a mistyped SIREN, not a number without its zero.
    if re.fullmatch(r"[+0(][\d()/-]{9,}", digits) and phonenumbers.is_possible_number_string(value, "FR"):
        return "phone", digits
    if re.search(r"[^\W\d]|^[1-9]\d*(\.\d+){3}(:|$)", value) and (url := typed_url(value)):
        if site_key(url) == bare_host(url):
            return "domain", host_of(url).removeprefix("www.")
        return "page", profile_url(url) or url
    try:
        if not _BROKEN_DOMAIN.search(value):
            return "name", kept_name(value)
    except InputError:
        pass
    raise InputError(
        f"{given!r} is not a valid SIREN, domain, address, e-mail, phone number or name, so nothing was forgotten. "
        'A name is a first name and a surname, in quotes: "Anne Roy".'
    )


@dataclass(frozen=True)
class RemovalRequest:
    """Reads each value in the light of the snapshots, oldest first."""

    snapshots: list[Snapshot]
    readings: Readings

    def entries(self, kind: str, value: str) -> list[Entry]:
        if kind == "page" and self._is_on_a_firms_domain(value):
            return [("domain", host_of(value).removeprefix("www."))]
        if kind == "name":
            names = Names(frozenset([value]))
            self._refuse_company(names)
            return [(kind, known_at(value, self._sites(names))), *self._sole_trader(names), *self._contacts(names)]
        return [(kind, value)]

    def _is_on_a_firms_domain(self, url: str) -> bool:
        """Any other host may be a network or a chain, where one page must not take everyone's with it."""
        host = host_of(url).removeprefix("www.")
        for snapshot in reversed(self.snapshots):
            links = snapshot.table("facts").filter(pl.col("kind").is_in(["website", "profile"]))
            near = links.filter(pl.col("value").str.contains(host, literal=True)).select("siren", "kind", "value")
            if users := [row for row in near.collect().rows() if is_under(row[2], {host})]:
                at_root = any(kind == "website" and site_key(link) == bare_host(link) for _, kind, link in users)
                return at_root and len({siren for siren, _, _ in users}) == 1
        return False

    def _refuse_company(self, names: Names) -> None:
        """A company's name, or its domain without the dots, would be struck from every page as a person's."""
        for snapshot in self.snapshots[-1:]:
            is_company = ~pl.col("sole_trader") & pl.col("legal_category").is_not_null()
            companies = snapshot.tables.read("firms").filter(is_company).drop_nulls("name")
            named = [row for row in companies.select("siren", "name").iter_rows() if names.in_full(row[1])]
            people = snapshot.tables.read("managers").filter(pl.col("manager_siren").is_null())["name"].drop_nulls()
            is_a_person = any(FIRST_NAMES.intersection(words(name)) for _, name in named)
            if named and not is_a_person and not any(map(names.in_full, people)):
                raise InputError(
                    f"That is the name of the firm {named[0][0]}, not of a person, so nothing was forgotten. "
                    "Give its SIREN or its domain."
                )

    def _sites(self, names: Names) -> Iterator[str]:
        """Those that name the person, or whose firm the person manages. A firm that shares the surname keeps it."""
        for snapshot in self.snapshots[-1:]:
            sites = snapshot.tables.read("sites").drop_nulls("digest").select("siren", "site", "url")
            managers = snapshot.tables.read("managers", sites["siren"]).drop_nulls("name")
            managed = {siren for siren, name in managers.select("siren", "name").iter_rows() if names.in_full(name)}
            firms = snapshot.tables.read("firms", sites["siren"]).select("siren", pl.col("name").fill_null(""))
            for siren, site, url, firm in sites.join(firms, on="siren").iter_rows():
                stored = self.readings.get(site)
                said = [*stored.reading.people, *stored.reading.texts.values()] if stored else []
                if (siren in managed or any(map(names.in_full, said))) and not names.shares_surname(firm):
                    yield url

    def _sole_trader(self, names: Names) -> list[Entry]:
        """The firm that is this person, unless there are namesakes to choose from."""
        people = (each.table("firms").filter("sole_trader").select("siren", "legal_name") for each in self.snapshots)
        rows = {row for table in people for row in table.drop_nulls().collect().iter_rows()}
        found = sorted({siren for siren, name in rows if names.is_of(name)})
        if len(found) > 1:
            log.warning(
                "%d sole traders bear that name: %s. Their records stay, without the name; forget the right SIREN too.",
                len(found),
                ", ".join(found),
            )
            return []
        for siren in found:
            log.info("The sole trader %s bears that name, and is forgotten with it.", siren)
        return [("siren", siren) for siren in found]

    def _contacts(self, names: Names) -> Iterator[Entry]:
        """The private numbers and mailboxes that pages give as this person's."""
        for snapshot in self.snapshots:
            facts = snapshot.tables.read("facts").filter("personal", pl.col("kind").is_in(["phone", "email"]))
            managers = snapshot.tables.read("managers", facts["siren"].unique()).drop_nulls("name")
            theirs = {siren for siren, name in managers.select("siren", "name").iter_rows() if names.in_full(name)}
            rows = facts.select("siren", "kind", "value", pl.coalesce("personal_quote", "quote", pl.lit(""))).rows()
            theirs.update(siren for siren, _, _, quote in rows if names.in_full(quote))
            for siren, kind, value, quote in rows:
                by_name = kind == "email" and names.in_address(value.partition("@")[0], even_bare=True)
                if siren in theirs and (by_name or _comes_next(names, quote, kind, value)):
                    yield kind, value


def _comes_next(names: Names, quote: str, kind: str, value: str) -> bool:
    """Whether it is the first of its kind after the name, with nobody else named in between."""
    for mention in names.mentions(quote):
        rest = quote[mention.words[-1][1] :]
        if (found := (MAILBOX if kind == "email" else _PHONE).search(rest)) is None:
            continue
        someone_else = re.search(r"[A-ZÀ-Ý][^\W\d_]+\.? [A-ZÀ-Ý][^\W\d_]+", rest[: found.start()])
        if not someone_else and "".join(words(value))[-9:] in "".join(words(found[0])):
            return True
    return False
