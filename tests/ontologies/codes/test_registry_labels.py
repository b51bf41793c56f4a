import pytest

from ontologies.codes.registry_labels import legal_categories_named


@pytest.mark.parametrize(
    ("typed", "within", "outside"),
    [
        ("SCI", "6540", "6589"),
        ("s.a.r.l.", "5499", "5710"),
        ("SAS", "5710", "5599"),
        ("S.A.S.", "5710", "5599"),
        ("sa", "5699", "5710"),
        ("SASU", "5710", "5499"),
        ("SELAS", "5785", "5485"),
        ("Associations", "9220", "9300"),
        ("autoentrepreneurs", "1000", "5499"),
        ("sociétés à responsabilité limitée", "5499", "5710"),
        ("sole traders", "1000", "5499"),
        ("commercial companies", "5710", "6540"),
        ("57", "5710", "5499"),
        ("5710", "5710", "5785"),
    ],
)
def test_a_legal_form_as_people_type_it_gives_its_categories(typed, within, outside):
    starts = legal_categories_named(typed)
    assert within.startswith(starts)
    assert not outside.startswith(starts)


@pytest.mark.parametrize("typed", ["", "!!!", "plombier", "59", "571", "57100"])
def test_what_is_no_legal_form_gives_no_category(typed):
    assert legal_categories_named(typed) == ()
