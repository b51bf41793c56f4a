"""What was removed on request, and how it is kept out of pages and tables."""

import codecs
import csv
import hashlib
import html
import io
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from datetime import date
from typing import Any
from urllib.parse import unquote

import polars as pl

from extractors.fields import registry
from extractors.fields.profiles import profile_url
from extractors.html.document import charset_of, cloudflare_email
from extractors.model import Page
from kg.core.files import write_text
from kg.core.tabular import read_table
from kg.core.urls import INDEX_FILE, is_local, is_under
from kg.core.workspace import Workspace
from kg.curation.privacy.masking import MAILBOX, MASK, Edit, edited, edited_as_read, mask_mailboxes, plain_mailbox
from kg.curation.privacy.names import Names, kept_name
from ontologies.errors import InputError
from ontologies.text import words

KINDS = ("siren", "domain", "email", "phone", "page", "name")
SOMEBODY = "M. Xxx"  # still reads as a person, so that a number beside it does not become the firm's
NATIONAL_DIGITS = 9  # what every spelling of a French number ends with
_SIREN_DIGITS = 9
_SEPARATOR = (  # as characters, as the bytes of UTF-8, and as markup
    r"(?:[\s.()/_\xc2\xa0\xb7\u2010-\u2015\u2022\u202f\u2212-]|\xe2\x80[\x89\x90-\x95\xa2\xaf]"
    r"|&(?:nbsp|ndash|middot|thinsp|#160);|%20|</?[a-z]{1,6}>)"
)
_DIGIT_RUN = re.compile(rf"\d(?:{_SEPARATOR}{{0,4}}\d){{8,}}")
_ENCODED = re.compile(r"(?<![\w.+@;-])(?:&#?\w{2,7};|%40|[\w.+@-]){6,400}")
_CLOUDFLARE = re.compile(r"(?:(?<=cfemail=[\"'])|(?<=email-protection#))(?:[0-9a-f]{2}){6,200}")
_LINK = re.compile(r"(?<![\w.@-])(?=((?:https?://)?[\w-]{1,63}(?:\.[\w-]{1,63}){1,5}(?::\d+)?/[^\s\"'<>()&]{1,300}))")
_SCHEME = re.compile(r"(?:.{0,5}:)?//")
_TITLE = re.compile(r"<title[^<>]{0,200}>([^<]{1,500})", re.I)
_LINK_COLUMNS = ("page", "personal_page")
_TEXT_COLUMNS = ("quote", "personal_quote", "text", "author", "supplement")
_NAME_COLUMNS = ("name", "legal_name", "acronym", "trade_names", "shop_names", "supplement")

Row = dict[str, Any]


def digest(kind: str, value: str) -> str:
    """What was removed is remembered by digest, so that the list does not spell it out."""
    if kind == "page":
        value = _page_key(value)
    return _hashed(re.sub(r"\D", "", value)[-NATIONAL_DIGITS:] if kind == "phone" else value.lower())


def _hashed(key: str) -> str:
    return "sha256:" + hashlib.sha256(key.encode(errors="replace")).hexdigest()


def _page_key(link: str) -> str:
    bare = link.partition("//")[2] if _SCHEME.match(link) else link
    bare = unquote((profile_url(f"//{bare}") or f"//{bare}").partition("//")[2]).lower()
    path, _, query = bare.removeprefix("www.").partition("#")[0].partition("?")
    return INDEX_FILE.sub("", path).rstrip("/.,;") + (f"?{query}" if query else "")


@dataclass(frozen=True)
class Forgotten:
    """All that a workspace must not hold again. SIRENs and domains are kept as they are, the rest by digest."""

    sirens: frozenset[str] = frozenset()
    domains: frozenset[str] = frozenset()
    emails: frozenset[str] = frozenset()
    phones: frozenset[str] = frozenset()
    pages: frozenset[str] = frozenset()  # a profile, or one part of a host, with all that is below it
    names: Names = field(default_factory=Names)

    @classmethod
    def of(cls, workspace: Workspace) -> "Forgotten":
        return cls.listing(row[:2] for row in _rows(workspace))

    @classmethod
    def listing(cls, entries: Iterable[tuple[str, str]]) -> "Forgotten":
        """From kinds and values, as they are kept."""
        listed = list(entries)
        sirens, domains, emails, phones, pages, names = (
            frozenset(value for given, value in listed if given == kind) for kind in KINDS
        )
        return cls(sirens, domains, emails, phones, pages, Names(names))

    @property
    def has_contacts(self) -> bool:
        """Whether anything is forgotten that a page may hold."""
        return bool(self.emails or self.phones or self.domains or self.pages or self.names)

    @property
    def fingerprint(self) -> str:
        values = sorted([*self.sirens, *self.domains, *self.emails, *self.phones, *self.pages, *self.names.kept])
        return _hashed(" ".join(values)) if values else ""

    def hides_mailbox(self, mailbox: str) -> bool:
        box, _, host = mailbox.rpartition("@")
        return digest("email", mailbox) in self.emails or self.covers(f"https://{host}") or self.names.in_address(box)

    def covers(self, link: str) -> bool:
        """Whether an address is forgotten, is below one that is, or spells a forgotten name."""
        if self.names and self.names.in_full(unquote(link.rpartition("/")[2] if is_local(link) else link)):
            return True
        return not is_local(link) and (is_under(link, self.domains) or self._is_forgotten_page(link))

    def scrub_page(self, page: Page) -> Page | None:
        """None for a page that is itself forgotten."""
        if self.covers(page.url) or self.covers(page.name):
            return None
        return replace(page, body=self.scrub(page.body, page.url, page.content_type))

    def scrub(self, body: bytes, url: str = "", content_type: str = "") -> bytes:
        """The page's bytes without what is forgotten, in their own encoding."""
        if body.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            plain = body.decode("utf-16", errors="replace").encode()
            cleaned = self.scrub(plain, url)
            return body if cleaned == plain else cleaned.decode(errors="replace").encode("utf-16")
        if self.names and (charset := charset_of(body, content_type)) not in ("utf-8", "windows-1252"):
            text = body.decode(charset, errors="replace")
            if (unnamed := self._without_names(text, url)) != text:
                body = unnamed.encode(charset, errors="xmlcharrefreplace")
        if self.pages or self.names:
            # Bytes that are not UTF-8 come back as they were.
            text = edited_as_read(body.decode(errors="surrogateescape"), self._link_edits)
            body = self._without_names(text, url).encode(errors="surrogateescape")
        # Latin-1 maps bytes to characters one for one, so the page's own encoding is left as it is.
        page = body.decode("latin-1")
        if self.emails or self.domains or self.names:
            page = _CLOUDFLARE.sub(lambda found: self._unless_hidden(found[0], cloudflare_email(found[0])), page)
            page = _ENCODED.sub(lambda found: self._unless_hidden(found[0], unquote(html.unescape(found[0]))), page)
            page = MAILBOX.sub(lambda found: self._unless_hidden(found[0], found[0]), page)
        return self._without_phones(page).encode("latin-1")

    def clean(self, text: str, url: str = "") -> str:
        text = mask_mailboxes(edited(text, self._link_edits(text)), self.hides_mailbox)
        spans = ((mention.words[0][0], mention.words[-1][1], MASK) for mention in self.names.mentions(text, url))
        return self._without_phones(edited(text, spans))

    def removed_from(self, name: str, rows: pl.DataFrame) -> pl.DataFrame:
        """A snapshot's table, less what is forgotten."""
        rows = rows.filter(~pl.col("siren").is_in(list(self.sirens)))
        if name == "managers":
            named = [person for person in rows["name"].drop_nulls().unique() if self.names.in_full(person)]
            gone = pl.col("manager_siren").is_in(list(self.sirens)) | pl.col("name").is_in(named)
            return rows.filter(~gone.fill_null(False))
        if name not in ("facts", "texts", "sites"):
            return self._unnamed(rows) if self.names else rows
        if not self.has_contacts:
            return rows
        cleaned = self._cleaned_site if name == "sites" else self._cleaned_row
        return pl.DataFrame(list(filter(None, map(cleaned, rows.iter_rows(named=True)))), schema=rows.schema)

    def _unnamed(self, rows: pl.DataFrame) -> pl.DataFrame:
        """A firm or a shop that bears a forgotten name loses that much of its own."""
        for column in set(_NAME_COLUMNS).intersection(rows.columns):
            values = rows[column].explode() if rows.schema[column] == pl.List else rows[column]
            masked = {value: self.clean(value) for value in values.drop_nulls().unique() if self.names.in_full(value)}
            if masked and rows.schema[column] == pl.List:
                rows = rows.with_columns(pl.col(column).list.eval(pl.element().replace(masked)))
            elif masked:
                rows = rows.with_columns(pl.col(column).replace(masked))
        return rows

    def _is_hidden(self, kind: str, value: str) -> bool:
        value_type = registry.KINDS[kind].value_type if kind in registry.KINDS else None
        if value_type == "phone":
            return digest("phone", value) in self.phones
        if value_type == "email":
            return self.hides_mailbox(value)
        if kind == "profile" and self.names.in_address(value.rstrip("/").rpartition("/")[2]):
            return True
        return self.covers(value) if value_type == "link" else value_type == "address" and self.names.in_full(value)

    def _cleaned_row(self, row: Row) -> Row | None:
        links = filter(None, map(row.get, _LINK_COLUMNS))
        if self._is_hidden(row.get("kind", ""), row.get("value", "")) or any(map(self.covers, links)):
            return None
        texts = (*_TEXT_COLUMNS, "value") if row.get("basis") == "stated" else _TEXT_COLUMNS  # a notice's own words
        return row | {key: self.clean(row[key], row.get("page") or "") for key in texts if row.get(key)}

    def _cleaned_site(self, row: Row) -> Row:
        if any(row.get(key) and self.covers(row[key]) for key in ("url", "site", "withheld")):
            return {"siren": row["siren"], "status": "none-found"}
        return row | {
            key: [self.clean(line) for line in lines if not any(domain in line for domain in self.domains)]
            for key, lines in row.items()
            if isinstance(lines, list)
        }

    def _is_forgotten_page(self, link: str) -> bool:
        if not self.pages:
            return False
        key = _page_key(link)
        steps = key.partition("?")[0].split("/")
        keys = [key, *("/".join(steps[:end]) for end in range(2, len(steps) + 1))]
        return any(_hashed(each) in self.pages for each in keys)

    def _link_edits(self, text: str) -> Iterator[Edit]:
        for found in _LINK.finditer(text) if self.pages or self.names else ():
            profile = self.names and profile_url(f"//{found[1].rpartition('://')[2]}")
            if self._is_forgotten_page(found[1]) or (profile and self._is_hidden("profile", profile)):
                yield *found.span(1), ""

    def _without_names(self, page: str, url: str) -> str:
        if not self.names:
            return page
        # What stays of the title is the firm's name, which proves the site.
        title = _TITLE.search(page)
        spared = words(self.clean(html.unescape(title[1]))) if title else []
        named = self.names.in_full(html.unescape(page))

        def edits(text: str) -> Iterator[Edit]:
            for found in MAILBOX.finditer(text) if "@" in text else ():
                if self.names.in_address(plain_mailbox(found[0]).partition("@")[0], url, even_bare=named):
                    yield *found.span(), ""
            yield from self.names.edits(text, SOMEBODY, url, spared)

        return edited_as_read(edited_as_read(page, edits), edits, across_tags=True)

    def _unless_hidden(self, written: str, read: str) -> str:
        mailboxes = (plain_mailbox(found[0]) for found in MAILBOX.finditer(read))
        return "" if any(map(self.hides_mailbox, mailboxes)) else written

    def _without_phones(self, text: str) -> str:
        return _DIGIT_RUN.sub(self._without_phone, text) if self.phones else text

    def _without_phone(self, run: re.Match[str]) -> str:
        """A run of digits may hold a postcode and two numbers: only the forgotten digits go."""
        digits = [found for found in re.finditer(r"&#160;|%20|</?[a-z]+>|(\d)", run[0]) if found[1]]
        characters = list(run[0])
        for start in range(len(digits) - NATIONAL_DIGITS + 1):
            window = digits[start : start + NATIONAL_DIGITS]
            if digest("phone", "".join(found[0] for found in window)) in self.phones:
                for found in window:
                    characters[found.start()] = "x"
        return "".join(characters)


def _rows(workspace: Workspace) -> list[tuple[str, str, str]]:
    path = workspace.decisions / "forgotten.csv"
    if not path.exists():
        return []
    rows = []
    for number, kind, value, day in read_table(path, ["kind", "value", "date"], required=["kind", "value"]).iter_rows():
        kind = (kind or "").lower()
        if kind not in KINDS or not value:
            raise InputError(f"{path}, row {number}: needs a value and a kind among {', '.join(KINDS)}.")
        try:
            rows.append((kind, as_kept(kind, value), day))
        except InputError as error:
            raise InputError(f"{path}, row {number}: {error}") from None
    return rows


def as_kept(kind: str, value: str) -> str:
    """The value as `forgotten.csv` keeps it."""
    if kind == "name":
        return kept_name(value)
    if kind == "siren":
        return value.replace(" ", "").zfill(_SIREN_DIGITS)  # spreadsheets drop leading zeros
    return value.lower() if kind == "domain" or value.lower().startswith("sha256:") else digest(kind, value)


def remember(workspace: Workspace, kind: str, value: str) -> None:
    """Adds the value to `forgotten.csv`."""
    with workspace.deciding():
        rows = {(kind, as_kept(kind, value)): date.today().isoformat()} | {row[:2]: row[2] for row in _rows(workspace)}
        output = io.StringIO()
        writer = csv.writer(output, lineterminator="\n")
        writer.writerows([("kind", "value", "date"), *sorted((*key, day) for key, day in rows.items())])
        write_text(workspace.decisions / "forgotten.csv", output.getvalue())
