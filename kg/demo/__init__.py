"""An invented town that goes through the real pipeline, offline."""
