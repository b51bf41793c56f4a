import pytest

from extractors.roles.people.accounts import is_public_mailbox

FIRM = ["TOITS ALPHA", "L'Atelier Saint-Pierre"]
PEOPLE = ["Gérard Pouliquen", "Anne Couvreur"]


@pytest.mark.parametrize(
    "box",
    "contact infos service-client serviceclients devis33 sav.langon toitsalpha toits.alpha33 sarl-toits-alpha"
    " alpha.couverture latelier toiture33 rh contact+web lateliersaintpierre".split(),
)
def test_a_roles_mailbox_or_the_firms_is_public(box):
    assert is_public_mailbox(f"{box}@courrier.example", FIRM, PEOPLE, ["Langon"])


@pytest.mark.parametrize(
    "box",
    "kbelhadj k.belhadj belhadjk karimbelhadj xiuwang gp gerard33 pouliquen pouliquen.g contact.nadia nadia-compta"
    " infante savary pierre couvreur l.alpha direction.pouliquen devismes lebon".split(),
)
def test_any_other_is_a_persons(box):
    assert not is_public_mailbox(f"{box}@toits-alpha.example", FIRM, PEOPLE, ["Langon"])


@pytest.mark.parametrize(("box", "public"), [("zoe", 1), ("zkerjean", 1), ("kerjean.zoe", 1), ("paul.kerjean", 0)])
def test_a_sole_traders_own_mailbox_is_the_firms(box, public):
    assert is_public_mailbox(f"{box}@courrier.example", ["ZOE KERJEAN"], ["Zoé Kerjean"], sole_trader=True) == public


def test_a_relative_is_not_the_firm_that_bears_the_surname():
    assert is_public_mailbox("pouliquen.couverture@courrier.example", ["SARL POULIQUEN"], PEOPLE)
    assert not is_public_mailbox("gpouliquen@courrier.example", ["SARL POULIQUEN"], PEOPLE)
