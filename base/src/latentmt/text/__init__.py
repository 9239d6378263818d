"""From users' text to subword pieces, and back."""
