"""The commands, grouped by task. A module here is found by itself, and joins `kg.cli.app`."""
