"""A file of labels: one JSON object a line, for a site or for one page. A field that is left out is not scored."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, Literal

import phonenumbers
from pydantic import AfterValidator, AliasChoices, BaseModel, ConfigDict, Field, ValidationError, model_validator

from extractors.model import SiteKind
from ontologies.codes.schemes import SCHEMES
from ontologies.errors import InputError

LabelRole = Literal["own", "other", "unsure"]


class Model(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True, str_strip_whitespace=True)


class Value(Model):
    """A phone, fax, e-mail or SIREN: `{"value": ..., "role": ...}`, or just the text if it is the owner's."""

    value: str = Field(validation_alias=AliasChoices("value", "siren"))
    role: LabelRole = "own"

    @model_validator(mode="before")
    @classmethod
    def _from_text(cls, given: Any) -> Any:
        return {"value": given} if isinstance(given, str) else given


class PostalLabel(Model):
    number: str | None = None
    street: str
    postcode: str | None = None
    city: str | None = None
    role: LabelRole = "own"


def _phone(label: Value) -> Value:
    try:
        number = phonenumbers.parse(label.value, "FR")
    except phonenumbers.NumberParseException:
        raise ValueError(f"{label.value!r} is not a phone number") from None
    return label.model_copy(update={"value": phonenumbers.format_number(number, phonenumbers.PhoneNumberFormat.E164)})


def _siren(label: Value) -> Value:
    digits = re.sub(r"[\s.]", "", label.value)
    if not (number := re.fullmatch(r"(\d{9})(?:\d{5})?", digits)):
        raise ValueError(f"{label.value!r} is neither a SIREN nor a SIRET")
    return label.model_copy(update={"value": number[1]})


def _code_of(scheme: str) -> AfterValidator:
    def spelt(code: str) -> str:
        if spelling := SCHEMES[scheme].normalise(code):
            return spelling
        raise ValueError(f"{code!r} is not a {scheme.upper()} code")

    return AfterValidator(spelt)


Phone = Annotated[Value, AfterValidator(_phone)]
Naf = Annotated[str, _code_of("naf")]
Cpf = Annotated[str, _code_of("cpf")]
Rome = Annotated[str, _code_of("rome")]


class Label(Model):
    """What a site or a page truly says."""

    site: str = Field("", validation_alias=AliasChoices("site", "slug"))
    page: str = ""  # its name within the site; with no site, a file or URL
    kind: SiteKind | None = None
    addresses: list[PostalLabel] | None = None
    phones: list[Phone] | None = None
    faxes: list[Phone] | None = None
    emails: list[Value] | None = None
    identifiers: list[Annotated[Value, AfterValidator(_siren)]] | None = None
    naf: list[Naf] | None = None
    naf_main: list[Naf] = []
    naf_ok: list[Naf] = []
    cpf: list[Cpf] | None = None
    cpf_ok: list[Cpf] = []
    rome: list[Rome] | None = None
    rome_ok: list[Rome] = []
    activity_phrases: list[str] | None = None

    @model_validator(mode="after")
    def _says_where(self) -> "Label":
        if not (self.site or self.page):
            raise ValueError('a label needs a "site" or a "page"')
        return self

    @property
    def name(self) -> str:
        return "/".join(filter(None, (self.site, self.page)))


def read_labels(path: Path) -> list[Label]:
    """The labels of a file. A `sites.jsonl` beside the file may give each site's `kind`."""
    listing = path.with_name("sites.jsonl")
    kinds = {row.get("slug"): row.get("kind") for _, row in _rows(listing)} if listing.is_file() else {}
    labels: dict[str, Label] = {}
    for number, row in _rows(path):
        try:
            label = Label.model_validate({"kind": kinds.get(str(row.get("slug")))} | row)
        except ValidationError as error:
            fault = error.errors()[0]
            field = ".".join(map(str, fault["loc"])) + ": " if fault["loc"] else ""
            raise InputError(f"{path}, line {number}: {field}{fault['msg'].removeprefix('Value error, ')}.") from None
        if labels.setdefault(label.name, label) is not label:
            raise InputError(f"{path}, line {number}: {label.name} is labelled twice.")
    if not labels:
        raise InputError(f"{path} holds no label.")
    return list(labels.values())


def _rows(path: Path) -> Iterator[tuple[int, dict[str, Any]]]:
    content = path.read_bytes()
    try:
        text = content.decode(json.detect_encoding(content))
    except UnicodeDecodeError:
        raise InputError(f"{path} is not in UTF-8, as JSON must be. Save it again in that encoding.") from None
    for number, line in enumerate(re.split(r"\r\n?|\n", text), 1):
        if line.strip():
            try:
                row = json.loads(line)
            except (ValueError, RecursionError):
                row = None
            if not isinstance(row, dict):
                raise InputError(f"{path}, line {number}: expected one whole JSON object on each line.")
            yield number, {key.strip().lower(): value for key, value in row.items()}
