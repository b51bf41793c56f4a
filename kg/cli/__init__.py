"""The `enseigne` command."""
