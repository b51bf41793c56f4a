"""French text: folding, morphology and phrase matching."""
