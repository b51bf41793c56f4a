"""A user's list of firms, returned row for row with their websites, contacts and observed activities."""
