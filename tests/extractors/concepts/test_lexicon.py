from ontologies.vocabulary import load_vocabulary


def test_every_naf_subclass_has_phrases_of_its_own_or_of_a_speciality():
    vocabulary = load_vocabulary()
    naming = (term for term in vocabulary.terms() if term.origin == "lexicon" and term.kind in ("name", "ambiguous"))
    covered = {vocabulary.official(term.concept).iri for term in naming}
    subclasses = {iri for iri, concept in vocabulary.concepts.items() if concept.scheme == "naf" and concept.is_leaf}
    assert len(subclasses) == 732 and subclasses <= covered
