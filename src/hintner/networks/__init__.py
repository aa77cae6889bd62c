"""The torch modules that training fits, and their export to ONNX."""
