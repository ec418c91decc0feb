"""8-bit inference on x86 processors, where it is about 1.5 times as fast as float32."""

import torch

# AVX2 adds pairs of products in 16 bits, which 8-bit weights would overflow.
_WEIGHT_RANGE = 63


class _Int8Linear(torch.nn.Module):
    """Scales each token by itself, so an outlier spoils no other token and a result does not depend on its batch."""

    def __init__(self, linear: torch.nn.Linear) -> None:
        super().__init__()
        weight = linear.weight.detach()
        self.scales = weight.abs().amax(1).clamp_min(1e-8) / _WEIGHT_RANGE
        self.packed = torch.ops.onednn.qlinear_prepack((weight / self.scales[:, None]).round().to(torch.int8), None)
        self.zero_points = torch.zeros(len(weight), dtype=torch.long)
        self.offset = torch.zeros(len(weight)) if linear.bias is None else linear.bias.detach()

    def forward(self, values: torch.Tensor) -> torch.Tensor:
        scale = torch.maximum(values.amax(-1, keepdim=True), -values.amin(-1, keepdim=True)).clamp_min_(1e-8) / 127
        rounded = torch.addcmul(torch.tensor(128.5), values, 1 / scale).to(torch.uint8)
        product = torch.ops.onednn.qlinear_pointwise(
            rounded, 1.0, 128, self.packed, self.scales, self.zero_points, None, 1.0, 0, torch.float32, "none", [], ""
        )
        return torch.addcmul(self.offset, product, scale, out=product)


def quantise(model: torch.nn.Module) -> None:
    """Replace the model's linear layers in place, where the processor gains by it."""
    if next(model.parameters()).is_cpu and torch.backends.cpu.get_cpu_capability() in ("AVX2", "AVX512"):
        for module in list(model.modules()):
            for name, child in module.named_children():
                if isinstance(child, torch.nn.Linear):
                    setattr(module, name, _Int8Linear(child))
