import tomllib
from string import Formatter

from babel.messages.extract import extract_from_dir

from kg.web.display import menu
from kg.web.language import CATALOGUES, french

SOURCES = [("**.py", "python"), ("**.html", "jinja2.ext:babel_extract")]


def test_every_message_has_its_french(app):
    found = extract_from_dir(CATALOGUES.parent, SOURCES, {"**.html": {"silent": "false"}})
    messages = {text for _, _, forms, *_ in found for text in ([forms] if isinstance(forms, str) else forms) if text}
    with app.test_request_context():
        messages |= {entry.label for entry in menu()}
    assert len(messages) > 150
    assert messages - set(french()) == set()


def test_catalogues_agree_and_keep_the_placeholders():
    def fields(text):
        return {name for _, name, _, _ in Formatter().parse(text) if name}

    pairs = [pair for file in CATALOGUES.iterdir() for pair in tomllib.loads(file.read_text(encoding="utf-8")).items()]
    assert [(key, text) for key, text in pairs if text != french()[key] or fields(text) != fields(key)] == []
