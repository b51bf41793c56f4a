"""Streets, buildings and towns that bear a person's name. All patterns match folded text."""

import re

from extractors.fields.addresses import grammar
from extractors.roles.people.lexicon import JOBS
from extractors.text.wordlists import word_list

_LOOK_BACK = 60  # characters
_STREET = grammar.one_of(f"{grammar.SURE_TYPES} chemin route square esplanade parvis rond-point lotissement lieu-dit")
# These are everyday words too: "les cours de Nadia" are no street, "3 cours de Verdun" and "cours Jean Jaurès" are.
_PLACE = grammar.one_of(
    f"{grammar.OTHER_TYPES} {grammar.PLACE_TYPES} {grammar.ZONE_TYPES} {grammar.BUILDING_TYPES} "
    + " ".join(sorted(word_list("named_after")))
)
_HONOUR = grammar.one_of(" ".join(sorted(grammar.NAME_OPENERS)) + " pere frere freres soeur maitre roi")
_OF = r"(?:de la |du |des |de l'|de |d'|la |le |les )"
_NAMED_AFTER = re.compile(
    rf"(?:(?:\b(?:{_STREET})\.?|\d,? ?(?:bis |ter )?(?:{_PLACE})\.?) {_OF}?"
    rf"|\b(?!(?:mail|port|tour) )(?P<building>{_PLACE}) (?:du |des )?)"
    rf"(?:(?:{_HONOUR})\.? |[a-z]+ et )*\Z|\b(?:saint|sainte|st|ste|san|santa)\.?[ -]\Z"
)
_JOB_OF = re.compile(rf"\b([a-z]+) {_OF}?\Z")
_POSTCODE = re.compile(r"\b\d{5} \Z")


def is_named_after(flat: str, start: int) -> bool:
    """Whether what starts here is the name of a street, a building or a saint."""
    place = _NAMED_AFTER.search(flat, max(0, start - _LOOK_BACK), start)
    if place is None or not place["building"]:
        return place is not None
    job = _JOB_OF.search(flat, max(0, place.start() - _LOOK_BACK), place.start())
    return not (job and job[1] in JOBS)  # "chef de salle Karim Belhadj"


def is_after_postcode(flat: str, start: int) -> bool:
    return bool(_POSTCODE.search(flat, max(0, start - _LOOK_BACK), start))
