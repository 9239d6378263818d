"""Dividing a passage into the sentences and clauses that a model translates."""
