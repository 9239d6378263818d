"""What inference needs from a model, on our own kernels and on PyTorch."""
