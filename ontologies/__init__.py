"""The vocabularies: NAF, CPF, ROME and the trade lexicon."""
