"""Tables to triples, snapshots, and their validation."""
