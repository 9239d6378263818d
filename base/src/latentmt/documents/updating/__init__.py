"""Keeping a translation in step with its source, release after release."""
