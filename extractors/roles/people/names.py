"""Where a text names people. No list holds every name, so their shape and the words around them count too."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from extractors.roles.people.lexicon import (
    ALL_FIRST_NAMES,
    AMBIGUOUS_FIRST_NAMES,
    CIVILITIES,
    JOBS,
    MAKERS,
    NEVER_NAMES,
    PARTICLES,
    ROLES,
    SURE_FIRST_NAMES,
    SURNAMES,
    TITLES,
    commonest_words,
    is_after_postcode,
    is_brand,
    is_everyday,
    is_first_name,
    is_foreign,
    is_name_like,
    is_named_after,
    is_place,
    is_town,
    starts,
)

LONGEST_NAME = 4  # words, particles apart
_ACRONYM = 3  # letters; so short a word in capitals is a model or a department
_LOOK_AROUND = 60  # characters

_CAPITAL = "[A-ZÀ-ÖØ-Þ{}]".format("".join(filter(str.isupper, map(chr, range(0x100, 0x180)))))
_INITIALS = rf"(?:[CPT]h|{_CAPITAL})\.(?:-?{_CAPITAL}\.)?(?!\w\.)"
_WORD = rf"(?:{_INITIALS}|(?![LDJ]['’]|Qu['’]){_CAPITAL}[^\W\d_]*+(?:(?:-|(?<=\b[ONM])['’]|(?<=c)['’])[^\W\d_]++)*+)"
_PARTICLE = rf"(?:(?:de la|{'|'.join(sorted(PARTICLES))}) |[dD]['’])"
_LINK = rf"(?:(?<=\.)|(?:(?<=\bM[reR])|(?<=\b[DP][rR])|(?<=\bM[mM][eE])|(?<=\bMM))\. ?| {_PARTICLE}?)"
_RUN = re.compile(rf"(?={_CAPITAL})(?<![\w@])(?<!\w-)(?<!\b\w\.){_WORD}(?:{_LINK}{_WORD}){{0,30}}+")
_TOKEN = re.compile(_WORD)

_BEFORE = re.compile(
    r"(?:\b(?:notre|mon|ma|son|sa) (?P<ours>[a-z]+)|\b(?P<job>[a-z]+))(?: (?:de|du|d'|des|en) ?(?:la |l')?[a-z]+)?"
    r"(?:(?P<label> ?:[ \n]?)|,? | est )\Z"
    r"|(?P<mark>\b(?:merci a|demandez|demander|m'appelle|signe|avis de|temoignage de) |[\"*][ \n]?- ?|[\"*]\n)\Z"
)
_AFTER = re.compile(
    r"(?:(?P<card> ?[:|\n]| -| (?=[a-z]+\b(?! [a-z]{3})))| ?[,(]| est) ?(?:(?:notre|votre|son|sa|le|la|co|ex)[ -]|l')?"
    r"(?P<job>[a-z]+)"
    r"|(?P<mark>[^\w\n]{0,4}(?:au |tel\W{1,4})?(?:0|\+33 ?)[67][ .]?\d\d|\W{1,3}(?:il y a \w+ |\*\*|[1-5] ?/ ?5\b))"
)
_NO_INITIALS = ("z.a.", "z.i.", "s.a.", "b.p.", "p.a.")
_FAMILY = re.compile(r"\b(?:famille|freres|soeurs|epoux|veuve|nee) \Z")
_AND_ANOTHER = re.compile(rf" (?:et|ou|&) (?:à )?({_WORD})(?! ?{_CAPITAL})")
_THEN_A_NUMBER = re.compile(r"[,\s-]{1,3}\d+,? [a-z]")
_MONARCH = re.compile(r" [IVX]{2,}\b")
_LOWER_CASE_OPENERS = SURE_FIRST_NAMES | {"monsieur", "madame", "mr", "mme"}
_TWO_WORDS = re.compile(r"(?<![\w@.-])[a-z]+ ([a-z]{3,}+(?:-[a-z]+)?+)(?![\w@']|\.\w)")
_MID_SENTENCE = re.compile(r"\b(?!(?:de|du|en|la|le|une?|modèle|coloris|gamme) )(?:[a-zà-ÿœ]+|Merci|Quand|\w+ez),? \Z")
_SIGNED = re.compile(r"[.!»”\"★⭐]\n[-–— ]*\Z")
_OPENS_CARD = re.compile(r"(?:^|[^\w ]|\d) ?\Z")
_WHERE = re.compile(r"\b(?:a|au|aux|sur|de|du|en) \Z")


class PersonMention(NamedTuple):
    """Where a text names a person."""

    start: int
    end: int
    sure: bool  # its words name that person wherever they stand


class NameToken(NamedTuple):
    """A capitalised word, or initials."""

    start: int
    end: int
    written: str
    word: str  # folded

    @property
    def is_initial(self) -> bool:
        return self.written.endswith(".") or len(self.written) == 1

    @property
    def in_capitals(self) -> bool:
        return self.written.isupper() and not self.is_initial


def find_names(text: str, flat: str) -> Iterator[PersonMention]:
    """Each person named, less streets, towns and brands named after people. `flat` is the text, folded."""
    for run in _RUN.finditer(text):
        start, end = run.span()
        if _is_plain(flat[start:end]):
            continue
        tokens = [
            NameToken(*found.span(), found[0], flat[found.start() : found.end()])
            for found in _TOKEN.finditer(text, start, end)
        ]
        yield from _Run(text, flat, tokens).mentions()
    yield from _in_lower_case(text, flat)


def _in_lower_case(text: str, flat: str) -> Iterator[PersonMention]:
    """As reviews are often written: "merci à nadia vasseur", "monsieur kerbrizou"."""
    for opener in sorted(_LOWER_CASE_OPENERS.intersection(flat.split())):
        for start in starts(flat, f"{opener} "):
            found = _TWO_WORDS.match(flat, start)
            if found is None or not text[found.start(1) : found.end()].islower():
                continue
            surname = found[1]
            prose = opener not in TITLES and is_everyday(opener) and is_everyday(surname)  # "il marie bois et zinc"
            if is_name_like(surname) and not (prose or is_town(surname) or is_named_after(flat, start)):
                yield PersonMention(start, found.end(), not is_everyday(surname) and text[start].islower())


@lru_cache(maxsize=65536)
def _is_plain(run: str) -> bool:
    """Most runs are the first word of a sentence, or a heading."""
    return not any(word in TITLES or "." in word or is_name_like(word) for word in re.split("[ ']", run))


def _is_surname(token: NameToken) -> bool:
    if token.is_initial or token.word in PARTICLES or token.word in MAKERS or not is_name_like(token.word):
        return False
    return token.word in SURNAMES or token.word in ALL_FIRST_NAMES or not is_town(token.word)


def _is_unknown(token: NameToken) -> bool:
    return _is_surname(token) and not is_everyday(token.word) and not is_foreign(token.word)


class _Run:
    """Capitalised words in a row, of which some may be a name. Each rule gives a range of them."""

    def __init__(self, text: str, flat: str, tokens: list[NameToken]) -> None:
        self.text, self.flat, self.tokens = text, flat, tokens

    def mentions(self) -> Iterator[PersonMention]:
        at = done = 0
        while at < len(self.tokens):
            sure = self._after_title(at) or self._around_first_name(at, done) or self._by_initial_or_cue(at)
            found = sure or self._by_shape(at)
            if found:
                start, end = self.tokens[found.start].start, self.tokens[found.stop - 1].end
                if not self._is_no_person(start, end):
                    yield PersonMention(start, end, bool(sure))
                    yield from self._companion(end) if sure else ()
                done = found.stop
            at = max(done, at + 1)

    def _companion(self, end: int) -> Iterator[PersonMention]:
        """A rare first name may be known by the common one that it goes with: "Kévin et Steevy"."""
        if found := _AND_ANOTHER.match(self.text, end):
            token = NameToken(*found.span(1), found[1], self.flat[found.start(1) : found.end(1)])
            if _is_unknown(token) and token.written.istitle() and not is_place(token.word):
                yield PersonMention(token.start, token.end, False)

    def _is_no_person(self, start: int, end: int) -> bool:
        if is_named_after(self.flat, start) or is_brand(self.flat[start : start + _LOOK_AROUND]):
            return True
        if _MONARCH.match(self.text, end):
            return True
        name = self.flat[start:end]
        return is_place(name) and ((is_town(name) and not is_first_name(name)) or is_after_postcode(self.flat, start))

    def _after_title(self, at: int) -> range | None:
        """Mme Petit is a person; "Maître Artisan", "Me Contacter" and "20 M Carrés" are not."""
        token, title = self.tokens[at], self.tokens[at].word.rstrip(".")
        if title not in TITLES or token is self.tokens[-1]:
            return None
        following = self.tokens[at + 1]
        doubtful = title in ("me", "maitre", "pr", "professeur") or token.written == "M"
        if doubtful and not is_name_like(following.word) and not self._is_introduced(at, at + 2):
            return None
        end = self._end_of_name(at + 1)
        return range(at, end) if end > at + 1 else None

    def _around_first_name(self, at: int, done: int) -> range | None:
        token = self.tokens[at]
        if not is_first_name(token.word):
            return None
        end = max(self._end_of_name(at), at + 1)
        ambiguous = token.word in AMBIGUOUS_FIRST_NAMES
        before = self._word(at - 1) if at > done else None
        if (
            before
            and not before.is_initial
            and not any(is_named_after(self.flat, each.start) for each in (before, token))
        ):
            capitals = before.in_capitals and not token.in_capitals and not is_town(before.word)
            if (capitals and not ambiguous) or (_is_surname(before) and end == at + 1):
                if at - 1 > done and self.tokens[at - 2].word in PARTICLES:
                    return range(at - 2, end)
                return range(at - 1, end)  # "VASSEUR Nadia"
        rest = [other for other in self.tokens[at + 1 : end] if other.word not in PARTICLES]
        confirmed = rest and (
            rest[0].is_initial
            or _is_surname(rest[0])
            or rest[0].word in MAKERS
            or rest[0].in_capitals > token.in_capitals
        )
        if not ambiguous or confirmed or self._is_introduced(at, end) or self._stands_as_first_name(token):
            return range(at, end)
        return None

    def _by_initial_or_cue(self, at: int) -> range | None:
        token, following = self.tokens[at], self._word(at + 1)
        if token.is_initial:
            is_name = (
                token.written.endswith(".") and token.word not in _NO_INITIALS and following and _is_surname(following)
            )
            return range(at, self._end_of_name(at + 1)) if is_name else None
        if following and following.written.endswith(".") and self._is_introduced(at, at + 2):
            return range(at, at + 2) if token.word not in NEVER_NAMES else None
        if not _is_surname(token) or (following and following.word in SURE_FIRST_NAMES):
            return None
        housed = self.flat.endswith("chez ", 0, token.start) and _THEN_A_NUMBER.match(self.flat, token.end)
        if housed or _FAMILY.search(self.flat, max(0, token.start - _LOOK_AROUND), token.start):
            return range(at, at + 1)
        if token.word in JOBS or (following and is_town(following.word) and not _is_unknown(token)):
            return None
        end = self._end_of_name(at, first_name=True)
        if end == at + 1:
            alone = _is_unknown(token) and not token.in_capitals and not (at and self._word(at - 1))
            return range(at, end) if alone and self._is_introduced(at, end) else None
        known = following and (following.written.endswith(".") or following.word in SURNAMES)
        return range(at, end) if (known and _is_unknown(token)) or self._is_introduced(at, end) else None

    def _by_shape(self, at: int) -> range | None:
        """Two words that no dictionary has, of which one at most is in capitals. It may be a brand."""
        if not _is_unknown(self.tokens[at]):
            return None
        end = self._end_of_name(at, first_name=True)
        named = [token for token in self.tokens[at:end] if token.word not in PARTICLES]
        if len(named) < 2 or named[1].word in SURE_FIRST_NAMES or not _is_surname(named[1]):
            return None
        if named[1].word in commonest_words("en") or all(is_place(token.word) for token in named):
            return None
        shaped = all(token.written.istitle() or (token.in_capitals and len(token.word) > _ACRONYM) for token in named)
        return range(at, end) if shaped and not all(token.in_capitals for token in named) else None

    def _end_of_name(self, at: int, first_name: bool = False) -> int:
        """First names, then one surname of any kind, then what can only be more of it."""
        end, has_surname, count = at, False, 0
        for index, token in enumerate(self.tokens[at:], at):
            if token.word in PARTICLES and not has_surname:
                continue
            if count == LONGEST_NAME or (index > at and self._is_where(token)):
                break
            if token.written.endswith(".") and not has_surname:
                has_surname = index > at
            elif self._ends_a_name(index) or (
                (has_surname or (count > 1 and is_town(token.word))) and not self._goes_on(index)
            ):
                break
            elif not ((first_name and index == at) or is_first_name(token.word)):
                has_surname = True
            end, count = index + 1, count + 1
        return end

    def _ends_a_name(self, index: int) -> bool:
        """The word "Jardin" does in "Paul Jardin Services", and not in "M. Jardin" or "Paul JARDIN"."""
        token, previous = self.tokens[index], self.tokens[max(0, index - 1)]
        marked = previous.word.rstrip(".") in CIVILITIES or (token.in_capitals and previous.written.istitle())
        return token.word in NEVER_NAMES and not (marked and token.word in ROLES and len(token.word) > _ACRONYM)

    def _goes_on(self, index: int) -> bool:
        return not self.tokens[index - 1].is_initial and _is_surname(self.tokens[index])

    def _is_where(self, token: NameToken) -> bool:
        """As in "Sophie de Langon" and "Nadia du Fournil Gamma"."""
        linked = self.flat.endswith((" de ", " d'", " du ", " des ", " de la "), 0, token.start)
        return linked and not token.in_capitals and (is_everyday(token.word) or is_town(token.word))

    def _word(self, at: int) -> NameToken | None:
        token = self.tokens[at] if at < len(self.tokens) else None
        return token if token and token.word not in NEVER_NAMES else None

    def _is_introduced(self, first: int, last: int) -> bool:
        """By a job, a family tie, a signature's marks or a mobile number. "Agent Renault" introduces no one."""
        start, end = self.tokens[first].start, self.tokens[last - 1].end
        after, floor = _AFTER.match(self.flat, end), max(0, start - _LOOK_AROUND)
        if after and after["mark"]:
            return True
        if after and after["job"] in JOBS:
            # In "à Larzac, couvreur" and "chez Veltor - Plombier", the job is not that word's.
            misplaced = (
                not _OPENS_CARD.search(self.flat, floor, start)
                if after["card"]
                else _WHERE.search(self.flat, floor, start)
            )
            if last - first > 1 or not misplaced:
                return True
        before = _BEFORE.search(self.flat, floor, start)
        if before is None:
            return False
        enough = before["label"] or last - first > 1
        return bool(before["mark"] or before["ours"] in JOBS or (before["job"] in JOBS and enough))

    def _stands_as_first_name(self, token: NameToken) -> bool:
        """Within a sentence, or under a review, nothing else would give "Pierre" a capital."""
        floor = max(0, token.start - _LOOK_AROUND)
        signed = _SIGNED.search(self.text, floor, token.start) and self.text[token.end : token.end + 1] in "\n,"
        alone = token is self.tokens[-1] and token.written.istitle() and not is_town(token.word)
        return alone and bool(signed or _MID_SENTENCE.search(self.text, floor, token.start))
