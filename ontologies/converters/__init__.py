"""Publishers' files, turned into our own."""
