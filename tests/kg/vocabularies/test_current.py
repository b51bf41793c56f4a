from kg.vocabularies.current import edits_folder, vocabulary_for
from tests.support.vocab import ROOFING, fresh, turtle_file


def test_the_cache_follows_the_files_and_survives_damage(tmp_path):
    workspace, settings = fresh(tmp_path)
    edits_folder(workspace).mkdir(parents=True)

    def load(phrase):
        turtle_file(edits_folder(workspace) / "mine.ttl", f'naf:43.91B skos:altLabel "{phrase}"@fr .')
        return vocabulary_for(workspace, settings, lexicon=False)

    first = load("lauze")
    [entry] = (settings.cache_dir / "compiled-vocabularies").iterdir()
    entry.write_text("{", encoding="utf-8")
    assert load("lauze") == first
    assert "tavaillon" in {term.text for term in load("tavaillon").terms_of(ROOFING)}
    assert load("tavaillon").fingerprint != first.fingerprint
