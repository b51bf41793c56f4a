"""A reviewer's answer as a decision, and review in a spreadsheet: suggestions out, decisions in."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from extractors.text.wordlists import data_table
from kg.core.tabular import ROW, read_table
from kg.tools.workbench.bench import Bench, reference
from kg.tools.workbench.suggestions import SuggestedPhrase
from kg.vocabularies.descriptions import title
from kg.vocabularies.recoding import pending_terms
from ontologies.editing.decisions import ACTIONS, Action, Decision
from ontologies.errors import InputError, Message, joined
from ontologies.text import fold, tidy

_SPELLINGS: dict[Action, str] = data_table("workbench")["decisions"]
_ACTION_OF = {word: action for action, words in _SPELLINGS.items() for word in (action, *words.split())}
SHOWN_FAULTS = 10
HEADERS = {
    "decision": ["action", "choix"],
    "phrase": ["expression"],
    "concept": ["code"],
    "speciality": ["spécialité", "specialty"],
    "suggested_phrase": [],
    "suggested_concept": [],
    "role": [],
    "author": ["auteur"],
}


@dataclass(frozen=True)
class ReviewerAnswer:
    action: str
    phrase: str
    concept: str  # a code or an IRI
    suggested: str = ""  # the phrase and the concept that were put to the reviewer
    proposed: str = ""
    label: str = ""  # a new speciality's name
    role: str = ""  # what accepting means, for a phrase that awaits its NAF 2025 code: "ambiguous", say

    def decision(self, bench: Bench, author: str) -> Decision:
        """The answer, checked. Accepting a phrase that was changed is an edit; for another concept, a move."""
        action = _action(self.action)
        if action == "accept" and self.role:
            action = _action(self.role)
        if not (named := self.concept.strip() or self.proposed):
            raise InputError(Message("“%(phrase)s” needs a concept: give its code.", phrase=self.phrase))
        concept = bench.concept(named)
        if concept.level == "defined" or (concept.is_official and not concept.is_leaf and action != "reject"):
            raise InputError(
                Message(
                    "%(concept)s is too broad to take a phrase: give one of the finest codes under it.",
                    concept=title(concept),
                )
            )
        proposed = bench.concept(self.proposed) if self.proposed else concept
        edited = bool(self.suggested) and fold(tidy(self.suggested)) != fold(tidy(self.phrase))
        if action == "move" and self.proposed and proposed == concept:
            raise InputError(Message("To move “%(phrase)s”, give the code of another concept.", phrase=self.phrase))
        if action == "reject":
            return Decision(action, self.suggested or self.phrase, proposed.iri, author)
        if action in ("accept", "edit", "move"):
            action = "move" if proposed != concept else "edit" if edited else "accept"
        return Decision(
            action,
            self.phrase,
            concept.iri,
            author,
            suggested=self.suggested if edited else "",
            moved_from=proposed.iri if proposed != concept else "",
            label=self.label if action == "speciality" else "",
        )


def _action(written: str) -> Action:
    if (action := _ACTION_OF.get(fold(written).strip())) is None:
        raise InputError(
            Message("%(text)r is not a decision. Choose among: %(choices)s.", text=written, choices=", ".join(ACTIONS))
        )
    return action


def suggestion_sheet(suggestions: Iterable[SuggestedPhrase]) -> pl.DataFrame:
    rows = [
        _row(each.phrase, reference(each.concept) if each.concept else None, each.concept and each.concept.label)
        | {"sites": each.sites, "occurrences": each.occurrences, "examples": " | ".join(e.quote for e in each.examples)}
        for each in suggestions
    ]
    return _sheet(rows, {"sites": pl.Int64(), "occurrences": pl.Int64(), "examples": pl.String()})


def queue_sheet(bench: Bench) -> pl.DataFrame:
    """A row for each phrase and each code that it could go to in the other edition of NAF."""
    concepts = bench.vocabulary.concepts
    rows = [
        _row(term.text, reference(concepts[iri]), concepts[iri].label)
        | {"role": term.kind, "comes_from": reference(concepts[term.concept])}
        for term, candidates in pending_terms(bench.vocabulary)
        for iri in candidates
    ]
    return _sheet(rows, {"role": pl.String(), "comes_from": pl.String()})


def read_decisions(bench: Bench, path: Path, author: str) -> list[Decision]:
    """The decisions in a sheet. One faulty row refuses the file, so that it can be read again whole."""
    table = read_table(path, HEADERS, required=["decision", "phrase", ("concept", "suggested_concept")])
    decisions, faults, rows = [], [], dict[tuple[str, str], tuple[int, str]]()
    for row in table.filter(pl.col("decision").is_not_null()).fill_null("").iter_rows(named=True):
        names = ("decision", "phrase", "concept", "suggested_phrase", "suggested_concept", "speciality", "role")
        try:
            decision = ReviewerAnswer(*(row[name] for name in names)).decision(bench, row["author"] or author)
            other, action = rows.setdefault((decision.target, decision.phrase.lower()), (row[ROW], decision.action))
            if action != decision.action and {action, decision.action} - {"accept", "edit", "move"}:
                raise InputError(
                    Message("row %(row)s decides otherwise on “%(phrase)s”.", row=other, phrase=decision.phrase)
                )
            decisions.append(decision)
        except InputError as error:
            faults.append(Message("%(path)s, row %(row)s: %(cause)s", path=path, row=row[ROW], cause=error))
    if faults:
        more = [Message("And %(count)s more.", count=len(faults) - SHOWN_FAULTS)] if len(faults) > SHOWN_FAULTS else []
        raise InputError(joined("\n", [*faults[:SHOWN_FAULTS], *more, Message("Nothing was recorded.")]))
    return decisions


def _row(phrase: str, code: str | None, label: object) -> dict[str, object]:
    return {"phrase": phrase, "concept": code, "label": label, "suggested_phrase": phrase, "suggested_concept": code}


def _sheet(rows: list[dict[str, object]], details: dict[str, pl.DataType]) -> pl.DataFrame:
    first = dict.fromkeys(("decision", "phrase", "concept", "label", "speciality"), pl.String())
    return pl.DataFrame(
        rows, schema=first | details | dict.fromkeys(("suggested_phrase", "suggested_concept"), pl.String())
    )
