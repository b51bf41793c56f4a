from ontologies.samples import samples
from ontologies.vocabulary import load_vocabulary


def test_every_naf_subclass_has_phrases_of_its_own_or_of_a_speciality():
    vocabulary = load_vocabulary()
    naming = (term for term in vocabulary.terms() if term.origin == "lexicon" and term.kind in ("name", "ambiguous"))
    covered = {vocabulary.official(term.concept).iri for term in naming}
    subclasses = {iri for iri, concept in vocabulary.concepts.items() if concept.scheme == "naf" and concept.is_leaf}
    assert len(subclasses) == 732 and subclasses <= covered


def test_every_naf_subclass_has_samples_whose_codes_the_lexicon_names():
    vocabulary, found = load_vocabulary(), samples()
    assert len({vocabulary.by_code("naf", sample.activity).iri for sample in found}) == 732
    for sample in found:
        assert all(vocabulary.by_code("cpf", code) for code in sample.products), sample
        assert all(vocabulary.by_code("rome", code) for code in sample.jobs), sample
