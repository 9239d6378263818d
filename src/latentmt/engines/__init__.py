"""What inference needs from a model, on ONNX Runtime and on PyTorch."""
