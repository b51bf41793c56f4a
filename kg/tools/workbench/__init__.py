"""The ontologist's workbench: mine phrases from archived sites, review them, and publish what they change."""
