"""The pipeline, from a recipe to a published snapshot."""
