"""The kind of site: a company's, a directory, a town hall's, a parked domain."""
