"""Tools on top of the published graph. None is needed to build it."""
