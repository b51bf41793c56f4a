"""Whether two streets or two names of firms are the same, and which place a text names."""
