"""What every other layer stands on: settings, the workspace, files, HTTP, tables and the clock."""
