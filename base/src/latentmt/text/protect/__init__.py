"""Finding what the model must not see or may not change: spans, names, dates and glossary terms."""
