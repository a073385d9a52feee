"""Evaluation requests: vetting, their order and lifecycle, the GPU budget and the workers that take them."""
