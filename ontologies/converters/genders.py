"""ROME's titles give both genders and a shared tail: "Abatteur / Abatteuse de carrière"."""

from ontologies.text import fold


def whole_titles(title: str) -> list[str]:
    """The masculine and the feminine title, each complete."""
    first, separator, second = title.partition(" / ")
    masculine, feminine = first.split(), second.split()
    if not separator or not masculine or not feminine:
        return [title]
    # The second half repeats all of the first, or only its end: "Médecin Réanimateur / Réanimatrice".
    matches = (place for place, word in enumerate(masculine) if _same_word(word, feminine[0]))
    start = next(matches, max(0, len(masculine) - len(feminine)))
    if start and fold(masculine[start]) == fold(feminine[0]):  # two titles: "Sound designer / Designer sonore"
        return [first, second]
    ends = [place for place, word in enumerate(feminine[: len(masculine) - start]) if _same_word(word, masculine[-1])]
    last = ends[-1] if ends else len(masculine) - start - 1
    whole = (" ".join(masculine + feminine[last + 1 :]), " ".join(masculine[:start] + feminine))
    return list(dict.fromkeys((whole[0].replace("(e)", ""), whole[1].replace("(e)", "e"))))


def _same_word(one: str, other: str) -> bool:
    one, other = fold(one).partition("-")[0], fold(other).partition("-")[0]
    stem = max(3, min(len(one), len(other)) - 4)
    return one[:stem] == other[:stem]
