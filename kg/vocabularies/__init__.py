"""The vocabularies of a workspace: importing them, enriching them, checking and exporting them."""
