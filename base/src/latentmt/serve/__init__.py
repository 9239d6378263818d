"""The LibreTranslate protocol and a page, over HTTP."""
