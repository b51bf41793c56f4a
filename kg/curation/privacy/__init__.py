"""People's rights: masking personal data, and removal on request."""
