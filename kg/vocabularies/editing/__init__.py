"""The round trip with an ontologist's own tools: export, import of the edited file, checks."""
