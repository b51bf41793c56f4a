"""The official code lists as bare codes, which need no vocabulary to be loaded."""
