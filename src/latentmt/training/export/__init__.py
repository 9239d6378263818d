"""From trained networks to a model folder with int8 ONNX graphs."""
