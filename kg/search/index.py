"""A snapshot's search index, open for reading."""

FIRMS = "firms"
COLUMNS = "columns.npz"
THESAURUS = "thesaurus.json"
