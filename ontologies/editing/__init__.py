"""What people change in a vocabulary: decisions, exports to edit, readable differences and integrity checks."""
