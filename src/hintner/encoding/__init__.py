"""Words to vectors: subwords, windows, the ONNX session and the cache."""
