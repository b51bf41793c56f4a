"""The pieces that a search may be read as: codes and quotations, places and streets, trades and words."""
