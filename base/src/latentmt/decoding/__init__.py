"""From a network's probabilities to ranked translations: refinement, the searches, and confidence."""
