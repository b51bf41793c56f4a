"""Each firm's website: leads from many sources, and proof before any is attached. Start at `finder`."""
