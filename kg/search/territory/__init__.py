"""Complete lists of a territory's establishments, and what changed in them between two snapshots."""
