import pickle
import re
from pathlib import Path

import pytest
from babel.messages.frontend import CommandLineInterface
from babel.messages.pofile import read_po

from kg.core.i18n import LOCALES, catalogues, translate
from ontologies.errors import InputError, Message, either, replaced

ROOT = Path(__file__).parents[3]
PLACEHOLDER = re.compile(r"%(?:\(\w+\))?.")


def messages(path):
    with path.open("rb") as file:
        return {message.id: message for message in read_po(file, abort_invalid=True) if message.id}


def forms(text):
    return [text] if isinstance(text, str) else text


@pytest.fixture(scope="module")
def extracted(tmp_path_factory):
    template = tmp_path_factory.mktemp("locales") / "messages.pot"
    options = ["-F", LOCALES / "babel.cfg", "-o", template, ROOT]
    CommandLineInterface().run(["pybabel", "--quiet", "extract", *map(str, options)])
    return messages(template)


@pytest.mark.parametrize("lang", catalogues())
def test_a_catalogue_has_every_message_and_no_other(extracted, lang):
    known = messages(catalogues()[lang])
    missing = extracted.keys() - {key for key, entry in known.items() if all(forms(entry.string)) and not entry.fuzzy}
    assert (missing, known.keys() - extracted.keys()) == (set(), set())


@pytest.mark.parametrize("lang", catalogues())
def test_a_translation_keeps_the_placeholders(lang):
    def placeholders(text):
        return set(PLACEHOLDER.findall(text))

    pairs = [
        (forms(key)[-1], text) for key, entry in messages(catalogues()[lang]).items() for text in forms(entry.string)
    ]
    assert [pair for pair in pairs if placeholders(pair[0]) != placeholders(pair[1])] == []


def test_an_error_is_english_and_can_be_translated_after_pickling():
    cause = InputError(Message("%(text)r may mean %(choices)s. Give a code.", text="5%", choices=either("ab")))
    error = InputError(Message("%(path)s, row %(row)s: %(cause)s", path=Path("a.csv"), row=1200, cause=cause))
    error = pickle.loads(pickle.dumps(error))
    assert str(error) == "a.csv, row 1,200: '5%' may mean a or b. Give a code."
    french = translate(replaced(error.message, "a.csv", "b.csv"), "fr")
    assert " ".join(french.split()) == "b.csv, ligne 1 200 : '5%' peut désigner a ou b. Donnez un code."


def test_every_template_is_written_where_babel_can_find_it():
    sources = [path for package in ("kg", "extractors", "ontologies") for path in (ROOT / package).rglob("*.py")]
    computed = re.compile(r"""(?<!class )\bMessage\(\s*+[^"']""")
    hiding = [path.name for path in sources if computed.search(path.read_text(encoding="utf-8"))]
    assert hiding == ["errors.py"]  # where messages are joined and copied
