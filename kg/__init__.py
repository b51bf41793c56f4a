"""Build, query and publish the knowledge graph."""
