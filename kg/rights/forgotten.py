"""What was removed on request, and how it is kept out of pages and tables."""

import csv
import hashlib
import html
import io
import re
from dataclasses import dataclass
from datetime import date
from typing import Any
from urllib.parse import unquote

import polars as pl

from kg.crawl.sites import is_under
from kg.files import write_text
from kg.rights.masking import MAILBOX, mask_mailboxes, plain_mailbox
from kg.tabular import read_table
from kg.workspace import Workspace
from ontologies.errors import InputError

KINDS = ("siren", "domain", "email", "phone")
NATIONAL_DIGITS = 9  # what every spelling of a French number ends with
_SEPARATOR = r"(?:[\s.()/\xc2\xa0\u202f-]|\xe2\x80\xaf|&nbsp;|&#160;|%20|</?[a-z]{1,6}>)"
_DIGIT_RUN = re.compile(rf"\d(?:{_SEPARATOR}{{0,4}}\d){{8,}}")
_ENCODED = re.compile(r"(?<![\w.+@;-])(?:&#?\w{2,7};|%40|[\w.+@-]){6,400}")
_CLOUDFLARE = re.compile(r"(?:(?<=cfemail=[\"'])|(?<=email-protection#))(?:[0-9a-f]{2}){6,200}")


def digest(kind: str, value: str) -> str:
    """Mailboxes and numbers are remembered by digest, so that the list does not spell out what was removed."""
    key = re.sub(r"\D", "", value)[-NATIONAL_DIGITS:] if kind == "phone" else value.lower()
    return "sha256:" + hashlib.sha256(key.encode(errors="replace")).hexdigest()


@dataclass(frozen=True)
class Forgotten:
    sirens: frozenset[str] = frozenset()
    domains: frozenset[str] = frozenset()
    emails: frozenset[str] = frozenset()
    phones: frozenset[str] = frozenset()

    @classmethod
    def of(cls, workspace: Workspace) -> "Forgotten":
        rows = _rows(workspace)
        return cls(*(frozenset(value for kind, value, _ in rows if kind == wanted) for wanted in KINDS))

    @property
    def has_contacts(self) -> bool:
        return bool(self.emails or self.phones or self.domains)

    def hides_mailbox(self, mailbox: str) -> bool:
        return digest("email", mailbox) in self.emails or is_under(f"//{mailbox.rpartition('@')[2]}", self.domains)

    def scrub(self, body: bytes) -> bytes:
        # Latin-1 maps bytes to characters one for one, so the page's own encoding is left as it is.
        page = body.decode("latin-1")
        if self.emails or self.domains:
            page = _CLOUDFLARE.sub(lambda found: self._unless_hidden(found[0], _deciphered(found[0])), page)
            page = _ENCODED.sub(lambda found: self._unless_hidden(found[0], unquote(html.unescape(found[0]))), page)
            page = MAILBOX.sub(lambda found: self._unless_hidden(found[0], found[0]), page)
        return self._without_phones(page).encode("latin-1")

    def clean(self, text: str) -> str:
        return self._without_phones(mask_mailboxes(text, self.hides_mailbox))

    def removed_from(self, name: str, rows: pl.DataFrame) -> pl.DataFrame:
        """A snapshot's table, less what is forgotten."""
        rows = rows.filter(~pl.col("siren").is_in(list(self.sirens)))
        if name == "managers":
            return rows.filter(~pl.col("manager_siren").is_in(list(self.sirens)).fill_null(False))
        if not self.has_contacts or name not in ("facts", "texts", "sites"):
            return rows
        kept = [self._cleaned_row(row) for row in rows.iter_rows(named=True) if not self._is_hidden(row)]
        return pl.DataFrame(kept, schema=rows.schema)

    def _is_hidden(self, row: dict[str, str]) -> bool:
        kind, value = row.get("kind"), row.get("value", "")
        if kind == "email" and self.hides_mailbox(value):
            return True
        if kind in ("phone", "fax") and digest("phone", value) in self.phones:
            return True
        links = (row.get("page"), value if kind in ("website", "profile") else None)
        return any(link and is_under(link, self.domains) for link in links)

    def _cleaned_row(self, row: dict[str, Any]) -> dict[str, Any]:
        if "status" not in row:
            return row | {key: self.clean(row[key]) for key in ("quote", "personal_quote", "text") if row.get(key)}
        if row["url"] and is_under(row["url"], self.domains):
            return {"siren": row["siren"], "status": "none-found"}
        return row | {
            key: [self.clean(line) for line in row[key] or () if not any(domain in line for domain in self.domains)]
            for key in ("reasons", "rejected")
        }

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


def _deciphered(code: str) -> str:
    key, *letters = bytes.fromhex(code)
    return bytes(letter ^ key for letter in letters).decode("latin-1")


def _rows(workspace: Workspace) -> list[tuple[str, str, str]]:
    path = workspace.decisions / "forgotten.csv"
    if not path.exists():
        return []
    rows = []
    for number, kind, value, day in read_table(path, ["kind", "value", "date"], required=["kind", "value"]).iter_rows():
        kind = (kind or "").lower()
        if kind not in KINDS or not value:
            raise InputError(f"{path}, row {number}: needs a value and a kind among {', '.join(KINDS)}.")
        rows.append((kind, _as_kept(kind, value), day))
    return rows


def _as_kept(kind: str, value: str) -> str:
    if kind == "siren":
        return value.replace(" ", "").zfill(9)  # spreadsheets drop leading zeros
    return value.lower() if kind == "domain" or value.lower().startswith("sha256:") else digest(kind, value)


def remember(workspace: Workspace, kind: str, value: str) -> None:
    with workspace.deciding():
        rows = {(kind, _as_kept(kind, value)): date.today().isoformat()} | {row[:2]: row[2] for row in _rows(workspace)}
        output = io.StringIO()
        writer = csv.writer(output, lineterminator="\n")
        writer.writerows([("kind", "value", "date"), *sorted((*key, day) for key, day in rows.items())])
        write_text(workspace.decisions / "forgotten.csv", output.getvalue())
