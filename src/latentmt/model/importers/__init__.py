"""Turning other people's models into model folders. An importer is a table of names, and needs only NumPy."""
