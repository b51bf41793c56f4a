"""The tantivy index: one document per firm."""

from pathlib import Path

from tantivy import Filter, Index, SchemaBuilder, TextAnalyzerBuilder, Tokenizer

LONGEST_WORD = 40
NOWHERE = "-"  # stands for the commune of an address that has none


# No stemmer: the French one takes "terrasse" for "terre". A query lists a word's inflections instead.
PLAIN = (
    TextAnalyzerBuilder(Tokenizer.simple())
    .filter(Filter.remove_long(LONGEST_WORD))
    .filter(Filter.lowercase())
    .filter(Filter.ascii_fold())
    .build()
)

SCHEMA = (
    SchemaBuilder()
    .add_unsigned_field("siren", indexed=True, fast=True)
    .add_text_field("sirets", tokenizer_name="raw", index_option="basic")
    .add_text_field("names", tokenizer_name="plain", index_option="freq")
    .add_text_field("keys", tokenizer_name="raw", index_option="basic")  # whole names, as `name_key` spells them
    .add_text_field("communes", tokenizer_name="raw", index_option="basic")
    .add_text_field("streets", tokenizer_name="plain", index_option="basic")
    # Concepts with all that encloses them. `main` holds the observed ones that a site is surely about.
    .add_text_field("declared", tokenizer_name="raw", index_option="basic")
    .add_text_field("certified", tokenizer_name="raw", index_option="basic")
    .add_text_field("observed", tokenizer_name="raw", index_option="basic")
    .add_text_field("main", tokenizer_name="raw", index_option="basic")
    .add_text_field("text", stored=True, tokenizer_name="plain")  # one value per page
    .add_bytes_field("card", stored=True)  # JSON: what a result shows
    .build()
)


def open_tantivy(folder: Path, create: bool = False) -> Index:
    index = Index(SCHEMA, str(folder), reuse=False) if create else Index.open(str(folder))
    index.register_tokenizer("plain", PLAIN)
    index.config_reader("manual")  # a snapshot never changes, so no thread need watch it
    return index
