"""Finds the names that are spelt like a typed one, among hundreds of thousands."""

import numpy as np
import polars as pl
from numpy.typing import NDArray
from rapidfuzz import process
from rapidfuzz.distance import OSA
from scipy.sparse import csr_array

from extractors.matching.firm_names import ABBREVIATIONS, LEGAL_FORMS, LONGEST_NAME
from extractors.matching.name_alignment import LINKS, spelt, telling, words_of

_SIGNS = " abcdefghijklmnopqrstuvwxyz0123456789"
_CODES = np.array([_SIGNS.find(chr(byte)) % (len(_SIGNS) + 1) for byte in range(256)], dtype=np.int32)
_BASE = len(_SIGNS) + 1
_SHORT = 7  # letters: one slip may leave a name this short with few of its trigrams
_MISSPELT, _ACRONYM = 0.7, 0.6  # as a likeness
_ACRONYM_LETTERS = range(3, 11)


def _split(names: pl.Expr) -> pl.Expr:
    """Each as a list of folded words. It is a quick likeness of `words_of`, good enough to find and count by."""
    plain = names.str.head(LONGEST_NAME).str.normalize("NFKD").str.replace_all(r"\p{Mn}", "").str.to_lowercase()
    plain = plain.str.replace_many({"œ": "oe", "æ": "ae"}).str.replace_all(r"\b([a-z])\.", "$1\0")
    undotted = plain.str.replace_all(r"\x00([a-z]{2})", " $1").str.replace_all("\0", "")
    return undotted.str.extract_all(r"[\p{L}\p{N}]+")


class Spellings:
    """Names by their trigrams, without spaces, small words or legal forms; and by their initials."""

    def __init__(self, names: pl.Series) -> None:
        lists = _parts(names)
        self.words = lists["words"]
        joined = lists.select(pl.all().list.join(""))
        self.keys = joined.select(pl.col("words").replace("", None).fill_null(pl.col("whole"))).to_series()
        self._initials = joined.select("initials", "with_forms", "with_links")
        short = np.flatnonzero(self.keys.str.len_chars().to_numpy() <= _SHORT)
        self._short_rows, self._short_keys = short, self.keys.gather(short).to_list()
        owners, trigrams = _trigrams(self.keys.to_list())
        shape = _BASE**3, len(names)
        self._postings = csr_array((np.ones(len(owners), dtype=bool), (trigrams, owners)), shape=shape)
        self._weights = np.log1p(len(names) / (1 + np.diff(self._postings.indptr))).astype(np.float32)
        self._sizes = np.sqrt(np.maximum(self._weights @ self._postings, 1))

    def likeness(self, name: str) -> NDArray[np.float32]:
        """For each name, from 0 to 1."""
        typed = telling(words_of(name))
        key = spelt(typed)
        trigrams = np.unique(_trigrams([key])[1])
        weights = self._weights[trigrams]
        found: NDArray[np.float32] = (
            weights @ self._postings[trigrams] / (self._sizes * np.sqrt(weights.sum(initial=1)))
        )
        for spelling in {key, spelt(typed[1:]), spelt(typed[:-1])}:  # a legal form may be misspelt too
            if 0 < len(spelling) <= _SHORT + 1:
                slips = process.cdist([spelling], self._short_keys, scorer=OSA.distance, score_cutoff=1)[0]
                close = self._short_rows[slips <= 1]
                found[close] = np.maximum(found[close], _MISSPELT * len(spelling) / len(key))
        initials = "".join(word.text[0] for word in typed)
        same = [self.keys == initials] if len(initials) in _ACRONYM_LETTERS else []
        for word in typed:
            if len(word.text) in _ACRONYM_LETTERS and (word is typed[0] or word.is_initials):
                same += [column == word.text for column in self._initials]
        for flags in same:
            rows = flags.arg_true().to_numpy()
            found[rows] = np.maximum(found[rows], _ACRONYM)
        return found


def _parts(names: pl.Series) -> pl.DataFrame:
    """For each name, lists of its telling `words`, of the `whole`, and of its initials in three fashions."""
    word, row = pl.col("word"), pl.col("row")
    rows = names.to_frame("name").with_row_index("row").select(row, word=_split(pl.col("name")))
    rows = rows.explode("word", empty_as_null=True).with_columns(word.fill_null("").replace(ABBREVIATIONS))
    is_letter = word.str.len_chars() == 1
    before, after = ((is_letter.shift(step) & (row.shift(step) == row)).fill_null(False) for step in (1, -1))
    among_initials = is_letter & (before | after)
    rows = rows.with_columns(
        initial=word.str.head(1), is_form=word.is_in(LEGAL_FORMS), is_link=word.is_in(LINKS) & ~among_initials
    )
    initial, is_link = pl.col("initial"), pl.col("is_link")
    tells = ~pl.col("is_form") & ~is_link
    lists = rows.group_by(row, maintain_order=True).agg(
        words=word.filter(tells),
        whole=word,
        initials=initial.filter(tells),
        with_forms=initial.filter(~is_link),
        with_links=initial,
    )
    return lists.drop("row")


def _trigrams(keys: list[str]) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    """Whose each trigram is, and its code. A space marks each end of a key."""
    codes = _CODES[np.frombuffer(f" {' '.join(keys)} ".encode("ascii", "replace"), dtype=np.uint8)]
    within = codes[1:-1] != 0
    owners = np.cumsum(codes[:-2] == 0, dtype=np.int32) - 1
    return owners[within], ((codes[:-2] * _BASE + codes[1:-1]) * _BASE + codes[2:])[within]
