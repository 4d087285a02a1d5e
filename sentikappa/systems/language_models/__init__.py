"""Pretrained neural networks that run on this machine."""
