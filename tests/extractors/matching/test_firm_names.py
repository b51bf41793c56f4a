import pytest

from extractors.matching.firm_names import name_words


@pytest.mark.parametrize(
    ("name", "telling"),
    [
        ("Société en nom collectif Durand", "durand"),
        ("Sté Civile Immobilière du Lac", "lac"),
        ("S. A. R. L. Dupont & Fils", "dupont fils"),
        ("S.A. L'Atelier", "atelier"),
        ("S.A.R.L. J. Dupont", "j dupont"),
        ("H.P.B.Braquier", "hpb braquier"),
        ("Durand et Cie", "durand"),
        ("Durand et Cie S.A.R.L.", "durand"),
        ("A Z Habitat", "a z habitat"),
        ("À l'Atelier d'Anne", "atelier anne"),
        ("Cie des Eaux", "compagnie eaux"),
        ("STE DURAND", "durand"),
        ("Durand (Sté d'exploitation)", "durand"),
        ("Clinique Ste Anne", "clinique sainte anne"),
        ("Ste-Marie Optique", "sainte marie optique"),
        ("Taxi Aix s/ Mer", "taxi aix mer"),
        ("GFA du Château Vernal", "chateau vernal"),
        ("Fleur de sel", "fleur sel"),
        ("Sel et Poivre", "sel poivre"),
        ("SCS Plomberie", "scs plomberie"),
        ("SARL", "sarl"),
        ("Le La", "le la"),
        ("?!", ""),
    ],
)
def test_a_name_keeps_its_telling_words(name, telling):
    assert name_words(name) == telling.split()
