"""The people whom a site names, and the mailboxes, profiles and numbers that are theirs."""
