"""The seam between the text and the models: sentences in, scored candidates out."""
