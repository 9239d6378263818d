"""The parsers that documents and corpora share: PO, XLIFF, TMX and tables."""
