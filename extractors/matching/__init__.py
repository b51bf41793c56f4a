"""Whether two names of firms, or two streets, are the same."""
