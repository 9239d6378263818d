"""What a model takes along: its shortlist, its tables for the search, and its card.

A package named `export` would hide the function `latentmt.export`.
"""
