"""Exports DINOv2-small for onnxruntime, at the benchmark's 420 x 280. Needs torch, transformers and onnx.

Usage: python export_onnx.py OUT.onnx [MODEL_FOLDER]
"""

import sys

import torch
import transformers

source = sys.argv[2] if sys.argv[2:] else "facebook/dinov2-small"
model = transformers.Dinov2Model.from_pretrained(source, attn_implementation="eager")
pixels = torch.zeros(1, 3, 280, 420)
# The positions are resized once, here, so that the peer does not pay for it.
positions = model.embeddings.interpolate_pos_encoding(torch.zeros(1, 601, 384), 280, 420).detach()
model.embeddings.interpolate_pos_encoding = lambda *_: positions
torch.onnx.export(model, (pixels,), sys.argv[1], input_names=["pixels"], opset_version=20, dynamo=False)
