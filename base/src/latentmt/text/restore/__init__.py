"""Checking a model's candidates, and putting the spans back into the best."""
