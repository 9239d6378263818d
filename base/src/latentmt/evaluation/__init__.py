"""Scoring, timing and looking inside a finished model."""
