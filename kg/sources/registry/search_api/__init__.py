"""The client of Recherche d'entreprises: its queries, its replies, and the harvest of a whole selection."""
