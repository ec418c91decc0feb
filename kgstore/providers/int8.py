"""8-bit inference on x86 processors, where it is several times as fast as float32."""

import math

import torch
from scipy.linalg import hadamard

# AVX2 adds pairs of products in 16 bits, which 8-bit weights would overflow.
_WEIGHT_RANGE = 63
_ROWS_AT_ONCE = 128
_MIXED_CHANNELS = 32


class Int8Linear(torch.nn.Module):
    """Scales each token by itself, so an outlier spoils no other token and a result does not depend on its batch.

    A model has a few huge channels, beside which the rest would round to zero. Rotating inputs and weights alike,
    a few channels at a time, spreads those out and leaves the product as it is.
    """

    def __init__(self, weight: torch.Tensor, bias: torch.Tensor | None) -> None:
        super().__init__()
        mixed = math.gcd(_MIXED_CHANNELS, weight.shape[1])
        self.rotation = torch.tensor(hadamard(mixed) / math.sqrt(mixed), dtype=torch.float32)
        self.scales, rounded = torch.empty(len(weight)), torch.empty(weight.shape, dtype=torch.int8)
        for start in range(0, len(weight), _ROWS_AT_ONCE):
            rows = slice(start, start + _ROWS_AT_ONCE)
            values = self._rotated(weight[rows].detach().float())
            scale = _largest(values) / _WEIGHT_RANGE
            self.scales[rows], rounded[rows] = scale[:, 0], (values / scale).round_()
        self.packed = torch.ops.onednn.qlinear_prepack(rounded, None)
        self.zero_points = torch.zeros(len(weight), dtype=torch.long)
        self.offset = None if bias is None else bias.detach().float()

    def forward(self, values: torch.Tensor) -> torch.Tensor:
        values = self._rotated(values)
        scale = _largest(values) / 127
        rounded = torch.addcmul(torch.tensor(128.5), values, 1 / scale).to(torch.uint8)
        product: torch.Tensor = torch.ops.onednn.qlinear_pointwise(
            rounded, 1.0, 128, self.packed, self.scales, self.zero_points, None, 1.0, 0, torch.float32, "none", [], ""
        )
        return product.mul_(scale) if self.offset is None else torch.addcmul(self.offset, product, scale, out=product)

    def _rotated(self, values: torch.Tensor) -> torch.Tensor:
        return (values.reshape(-1, len(self.rotation)) @ self.rotation).view(values.shape)


def _largest(values: torch.Tensor) -> torch.Tensor:
    return torch.maximum(values.amax(-1, keepdim=True), -values.amin(-1, keepdim=True)).clamp_min_(1e-8)


def gains_by_int8(device: torch.device) -> bool:
    return device.type == "cpu" and torch.backends.cpu.get_cpu_capability() in ("AVX2", "AVX512")


def quantise(model: torch.nn.Module) -> None:
    """Replace the model's linear layers in place, where the processor gains by it."""
    if gains_by_int8(next(model.parameters()).device):
        for name, layer in list(model.named_modules()):
            if isinstance(layer, torch.nn.Linear):
                model.set_submodule(name, Int8Linear(layer.weight, layer.bias))
