"""Files in, files out. Translations replace text in place, and the rest is copied."""
