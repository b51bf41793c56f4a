"""The values that patterns find in a page: phones, mailboxes, hours, profiles, identifiers and addresses."""
