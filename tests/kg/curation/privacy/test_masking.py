import pytest

from kg.curation.privacy.forgotten import Forgotten, digest
from kg.curation.privacy.masking import Masker

mask = Masker(["Hélène Marie de Sarrazac"], ["CABINET DU CIRON"], ["contact@ciron.example"])


@pytest.mark.parametrize(
    "written, shown",
    [
        ("Gérante : Hélène de Sarrazac, depuis 1999", "Gérante : […], depuis 1999"),
        ("SARRAZAC HELENE (gérante)", "[…] (gérante)"),
        ("Appelez Mme Sarrazac ou H. Sarrazac", "Appelez […] ou […]"),
        ("helene@ciron.example ou contact@ciron.example", "[…] ou contact@ciron.example"),
        ("helene [at] ciron [point] example", "[…]"),
        ("Œufs et bœuf : Mme Sarrazac, 06 39 98 12 34, de tout cœur", "Œufs et bœuf : […], […], de tout cœur"),
        ("Avec He\u0301le\u0300ne de Sarrazac ici", "Avec […] ici"),
        ("Rue Sainte-Marie, open at 9.30", "Rue Sainte-Marie, open at 9.30"),
    ],
)
def test_names_and_personal_mailboxes_are_masked(written, shown):
    assert mask(written) == shown


def test_a_name_that_is_the_firms_own_stays():
    assert (
        Masker(["Maëlle Ortalan"], ["MAELLE ORTALAN"], [])("Maëlle Ortalan, ostéopathe") == "Maëlle Ortalan, ostéopathe"
    )


forgotten = Forgotten(
    emails=frozenset([digest("email", "Jo@a.example")]), phones=frozenset([digest("phone", "05 36 49 01 01")])
)
CLOUDFLARE = bytes([7, *(letter ^ 7 for letter in b"jo@a.example")]).hex()


@pytest.mark.parametrize(
    "written, left",
    [
        ('<a href="mailto:JO@a.example?subject=x">', '<a href="mailto:?subject=x">'),
        ("é &#106;&#111;&#64;a.example jo%40a.example jo [at] a.example", "é   "),
        (f'<i data-cfemail="{CLOUDFLARE}">', '<i data-cfemail="">'),
        ("jojo@a.example", "jojo@a.example"),
        ("tel:+33536490101", "tel:+33xxxxxxxxx"),
        ("33210 05.36.49.01.01 05 36 49 01 02", "33210 0x.xx.xx.xx.xx 05 36 49 01 02"),
        ("05&nbsp;36&#160;49\u00a001\u202f<b>01", "0x&nbsp;xx&#160;xx\u00a0xx\u202f<b>xx"),
    ],
)
def test_every_spelling_of_a_forgotten_contact_leaves_a_page(written, left):
    assert forgotten.scrub(written.encode()).decode() == left
