"""The inference rules, each written once over the engine protocol."""
