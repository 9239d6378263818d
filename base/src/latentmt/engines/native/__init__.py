"""The engine on our own int8 kernels, whose source is in `native/`."""
