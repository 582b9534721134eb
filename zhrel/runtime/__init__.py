"""How the bundled networks run: in torch, or as 8-bit graphs in ONNX Runtime. Importing this loads neither."""
