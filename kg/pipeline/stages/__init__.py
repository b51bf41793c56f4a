"""The stages of a run, each a function from its inputs to a frozen value. `kg.pipeline.run` lists them in order."""
