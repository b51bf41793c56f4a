"""What people decided, and what must stay private. Both outrank extraction."""
