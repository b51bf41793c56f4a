"""From files to concepts: stacks the layers of statements, then interprets them."""
