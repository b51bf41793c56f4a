"""A seeded town of firms and the web around it, on which whole builds are measured. See `__main__`."""
