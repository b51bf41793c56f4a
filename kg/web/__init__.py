"""The web server: SPARQL endpoint, linked data and pages."""
