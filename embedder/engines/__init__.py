"""The ways to run an encoder: converted to ONNX, or as it is in torch."""
