"""A reviewer's answer, from a form, a command or a row of a sheet, as a decision."""

from dataclasses import dataclass

from kg.tools.workbench.bench import Bench
from kg.vocabularies.descriptions import title
from ontologies.editing.decisions import ACTIONS, Action, Decision
from ontologies.errors import InputError, Message
from ontologies.text import fold, tidy

_SPELLINGS: dict[Action, str] = {
    "accept": "a y yes ok x 1 true accepted name o oui vrai accepter accepte acceptee",
    "reject": "r n no 0 false rejected non faux rejeter rejete rejetee refuser refuse",
    "edit": "modifier corriger",
    "move": "deplacer",
    "speciality": "specialty specialite",
    "ambiguous": "ambigu ambigue",
    "cue": "indice",
    "excluding": "exclude exclure exclusion",
}
_ACTION_OF = {word: action for action, words in _SPELLINGS.items() for word in (action, *words.split())}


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
        """Accepting a phrase that was changed is an edit; accepting it for another concept is a move."""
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
