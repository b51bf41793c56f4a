"""Takes people's names, mailboxes, numbers and profiles out of a text, or of a page's markup."""

import html
import re
from collections.abc import Callable, Collection, Iterable, Iterator
from urllib.parse import unquote, unquote_to_bytes

from extractors.fields.phones import e164, written_numbers
from extractors.fields.profiles import profile_url
from extractors.roles.people.roster import Roster, Span, merged
from ontologies.text import Folded

Edit = tuple[int, int, str]  # start, end, replacement
Editor = Callable[[str], Iterable[Edit]]

# The last are the bytes of a page that is not in UTF-8.
_ESCAPE = re.compile(
    r"&(?:amp;)?#?\w{2,8};|%[CcDd][0-9A-Fa-f]%[89ABab][0-9A-Fa-f]|%[Ee]2(?:%[89ABab][0-9A-Fa-f]){2}|%[0-9A-Fa-f]{2}"
    r"|\\u[0-9A-Fa-f]{4}|\\[/nrt]|[\udc80-\udcff]"
)
_ESCAPE_OR_TAG = re.compile(rf'</?[a-zA-Z][^<>]{{0,500}}>|",\s*"(?:given|family)Name":\s*"|{_ESCAPE.pattern}')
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


def edited(text: str, edits: Iterable[Edit]) -> str:
    """Of two edits that overlap, the first stands."""
    kept, position = [], 0
    for start, end, replacement in sorted(edits, key=lambda edit: (edit[0], -edit[1])):
        if start >= position:
            kept += [text[position:start], replacement]
            position = end
    return "".join([*kept, text[position:]])


def edited_as_read(text: str, editor: Editor, *, across_tags: bool = False) -> str:
    """Edits a page by what it says, whatever escapes spell it, and leaves every other character as it is.

    `editor` sees the text with its escapes resolved and, if `across_tags`, a space for each tag.
    """
    pattern = _ESCAPE_OR_TAG if across_tags else _ESCAPE
    edits = list(editor(pattern.sub(lambda found: _character(found[0]), text)))
    if not edits:
        return text
    offsets: list[int] = []
    position = 0
    for found in pattern.finditer(text):
        offsets += range(position, found.start() + 1)
        position = found.end()
    offsets += range(position, len(text) + 1)
    return edited(text, ((offsets[start], offsets[end], replacement) for start, end, replacement in edits))


def _character(escape: str) -> str:
    """Always one, which keeps positions easy to map."""
    if escape[0] == "&":
        read = html.unescape(html.unescape(escape))
    elif escape[0] == "%":
        raw = unquote_to_bytes(escape)
        read = raw.decode("utf-8" if len(raw) > 1 else "cp1252", "replace")
    elif escape[0] == "\\":
        read = chr(int(escape[2:], 16)) if escape[1] == "u" else escape[1:].strip("nrt")
    else:
        read = bytes([ord(escape) & 0xFF]).decode("cp1252", "replace") if len(escape) == 1 else " "
    return read if len(read) == 1 else " "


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
    if not personal:
        return
    for found in (_FIRST_DIGITS.match(text), _LAST_DIGITS.search(text, max(0, len(text) - _CUT_REACH))):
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
