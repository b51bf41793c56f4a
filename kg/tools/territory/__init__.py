"""Complete lists of a territory's establishments, saved searches, and what changed in them."""
