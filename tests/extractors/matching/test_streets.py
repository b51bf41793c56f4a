import pytest

from extractors.matching.streets import Tolerance, closest_street, same_street, street_key


@pytest.mark.parametrize(
    "spellings",
    [
        "rue des 36 Moulins; Rue des Trente-Six Moulins",
        "av Albert IER; Avenue Albert 1er; avenue Albert Premier; avenue Albert I; av. Albert 1 er; av Albert I er",
        "rue de la 1ère Armée; RUE DE LA PREMIERE ARMEE; rue de la 1re Armée; rue de la Ière Armée; rue de la 1° Armée",
        "rue du 21e Régiment; rue du Vingt-et-Unième Régiment; RUE DU XXIEME REGIMENT; rue du 21 ème Régiment",
        "bd Jean XXIII; boulevard Jean 23; boulevard Jean Vingt-Trois",
        "rue Charles V; rue Charles Cinq",
        "rue du 8 Mai 1945; rue du 08 mai 1945; rue du 8MAI1945; rue du Huit Mai mil neuf cent quarante-cinq",
        "rue du 94e RI; rue du quatre-vingt-quatorzième RI",
        "place des 71 Otages; place des Soixante et Onze Otages",
        "rue des 400 Couverts; rue des Quatre Cents Couverts",
        "allée 14-18; allée Quatorze Dix-Huit",
    ],
)
def test_a_number_is_one_number_however_it_is_written(spellings):
    assert len(set(map(street_key, spellings.split("; ")))) == 1


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("rue du 11 Novembre", "Rue du Onze Novembre 1918"),
        ("rue du 11 novembre 18", "Rue du Onze Novembre 1918"),
        ("rue du Pont Nuef", "Rue du Pont Neuf"),
        ("rue des Septfonds", "Rue des Sept Fonds"),
        ("rue V Hugo", "Rue Victor Hugo"),
        ("rue du 11 novembre 1943", None),
        ("rue Louis XIV", None),
        ("rue Louis", None),
        ("rue des Six Fonds", None),
    ],
)
def test_numbers_must_agree_but_a_year_may_go(typed, meant):
    streets = ["Rue du Onze Novembre 1918", "Rue du Pont Neuf", "Rue des Sept Fonds", "Rue Victor Hugo", "Rue Louis XV"]
    assert closest_street(street_key(typed), list(map(street_key, streets))) == (meant and street_key(meant))


@pytest.mark.parametrize(
    ("one", "other", "needed"),
    [
        ("rue Pasteur", "avenue Pasteur", Tolerance.OTHER_TYPE),
        ("rond-point Pasteur", "rue Pasteur", Tolerance.OTHER_TYPE),
        ("rue Pasteur bâtiment C", "rue Pasteur", Tolerance.TRAILING_WORDS),
        ("av Leclerc", "avenue du Général Leclerc de Hauteclocque", Tolerance.MISSING_WORDS),
    ],
)
def test_a_difference_passes_only_where_it_is_tolerated(one, other, needed):
    assert not same_street(one, other)
    assert same_street(one, other, needed) and same_street(other, one, needed)


@pytest.mark.parametrize("nothing", [None, "", " - "])
def test_no_street_is_not_a_street(nothing):
    assert not same_street(nothing, nothing, ~Tolerance.STRICT)
