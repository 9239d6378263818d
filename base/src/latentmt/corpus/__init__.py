"""Parallel text: reading, cleaning, storing and batching it."""
