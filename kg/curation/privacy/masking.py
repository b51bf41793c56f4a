"""Takes people's names, mailboxes, numbers and profiles out of a text."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator
from urllib.parse import unquote

from extractors.fields.phones import e164, written_numbers
from extractors.fields.profiles import profile_url
from extractors.roles.people.roster import Roster, Span, merged
from kg.curation.privacy.markup import edited
from ontologies.text import Folded

MASK = "[…]"
_CUT_REACH = 20  # characters from a quotation's end, in which half a number is sought
_AT = (
    r"(?:@(?!\s)|\s?[\[({<]\s?(?:at|arr?obase?|chez|@|a)\s?[\])}>]\s?"
    r"|(?:\s(?:at|arr?obase?|@)\s|@\s|[_-]at[_-](?![\w.-]*@))(?=[\w-]+(?:\.\w|\s?[\[({]?(?:dot|point))))"
)
_DOT = r"(?:\.|\s?[\[({]\s?(?:dot|point|\.)\s?[\])}]\s?|\s(?:dot|point)\s)"
MAILBOX = re.compile(
    rf"(?<![\w.+-])[\w+-]{{1,64}}(?:{_DOT}[\w+-]{{1,64}}){{0,4}}{_AT}[\w-]{{1,63}}(?:{_DOT}[\w-]{{1,63}}){{0,3}}{_DOT}[a-z]{{2,24}}",
    re.I,
)
_MAILBOX_HINT = re.compile(r"[@\[({<](?:(?<=@)|\s?(?:at?|chez)\s?[\])}>])|robas|[\s_-]at[\s_-]", re.I)
_HANDLE = re.compile(r"@(?<![\w\[({<]@)(\w[\w.]+\w)")
_SCHEMES = ("tel:", "callto:", "sms:", "fax:", "wa.me/")
_DIALLED = re.compile(r"\b(?:tel|callto|sms|fax):(?P<number>[+\d(%][\d .()%Bb+-]{7,40}\d)|\bwa\.me/(?P<chat>\d+)")
_PROFILE = re.compile(r"\b(?:https?://)?(?:\w++\.)?(?P<path>\w++\.(?:com|fr)/[^\s()<>\"]*[^\s()<>\".,;])", re.I)
_FIRST_DIGITS = re.compile(r"[… ]*(\d\d(?:[ .-]\d\d){1,3})\b")
_LAST_DIGITS = re.compile(r"\b(0\d(?:[ .-]\d\d){1,3})[… ]*$")


def plain_mailbox(written: str) -> str:
    """`jean [at] toits [point] example` as `jean@toits.example`."""
    return re.sub(_DOT, ".", re.sub(_AT, "@", written, count=1, flags=re.I), flags=re.I).lower()


def mask_mailboxes(text: str, hidden: Callable[[str], bool]) -> str:
    def masked(line: str) -> str:
        return MAILBOX.sub(lambda found: MASK if hidden(plain_mailbox(found[0])) else found[0], line)

    return "\n".join(masked(line) if _MAILBOX_HINT.search(line) else line for line in text.split("\n"))


def masked(text: str, roster: Roster, public: Collection[str], personal: Collection[str] = ()) -> str:
    """Only `public` mailboxes, numbers and profiles stay. `personal` numbers go even where a quotation cuts them."""
    folded = Folded(text)
    contacts = [(folded.span(*span), value) for span, value in _contacts(folded.text, folded.flat)]
    shown = [span for span, value in contacts if value in public]
    hidden = [span for span, value in contacts if value not in public]
    hidden += [found.span() for found in _HANDLE.finditer(text) if not _is_the_firms(found[1], roster, public)]
    names = [
        (start, end) for start, end in roster.spans(text) if not any(first <= start < last for first, last in shown)
    ]
    return edited(text, ((*span, MASK) for span in merged([*hidden, *names, *_cut_numbers(text, personal, shown)])))


def _contacts(text: str, flat: str) -> Iterator[tuple[Span, str]]:
    done = 0
    for sign in (hint.end() - 1 for hint in _MAILBOX_HINT.finditer(flat)):
        if sign >= done:
            first, done = flat.rfind("\n", 0, sign) + 1, flat.find("\n", sign) % (len(flat) + 1)
            yield from ((found.span(), plain_mailbox(found[0])) for found in MAILBOX.finditer(text, first, done))
    yield from (((start, end), number) for number, start, end in written_numbers(flat))
    for found in _DIALLED.finditer(flat) if any(scheme in flat for scheme in _SCHEMES) else ():
        if number := e164(unquote(found["number"] or f"+{found['chat']}")):
            yield found.span(found.lastgroup or 0), number
    for found in _PROFILE.finditer(text) if ".com/" in text or ".fr/" in text else ():
        if url := profile_url(f"//{found['path']}"):
            yield found.span(), url


def _is_the_firms(handle: str, roster: Roster, public: Collection[str]) -> bool:
    return any(handle.lower() in value.lower() for value in public) or roster.is_the_firms_name(handle)


def _cut_numbers(text: str, personal: Collection[str], shown: list[Span]) -> Iterator[Span]:
    """A long line is quoted from one space to another, which may fall within a number."""
    for found in (
        (_FIRST_DIGITS.match(text), _LAST_DIGITS.search(text, max(0, len(text) - _CUT_REACH))) if personal else ()
    ):
        if found and not any(first <= found.start(1) < last for first, last in shown):
            digits = re.sub(r"\D", "", found[1]).removeprefix("0")
            if any(digits in value for value in personal):
                yield found.span(1)


class Masker:
    """For a text alone, with no site around it. `public` are the mailboxes and numbers that may stay."""

    def __init__(self, people: Iterable[str], firm_names: Iterable[str], public: Iterable[str]) -> None:
        self._roster, self._public = Roster(people, firm_names), set(public)

    def __call__(self, text: str) -> str:
        return masked(text, self._roster, self._public)
