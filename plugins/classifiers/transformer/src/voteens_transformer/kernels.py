"""Linear layers that multiply in fewer bits, and which of them are worth using on this machine."""

import time
from collections.abc import Callable
from functools import cache
from typing import Self

import attrs
import torch

_ZERO = 128
"""The unsigned byte that stands for 0."""
_PAIR_LIMIT = 127
"""Without VNNI, x86 adds the products of two neighbouring weights in 16 bits. Two that sum to this cannot overflow."""
_TINY = 1e-12
_TRIAL_TOKENS, _TRIAL_WIDTH, _TRIAL_ROUNDS, _TRIAL_SECONDS = 256, 768, 3, 0.015
_LEAST_GAIN, _TRIAL_TOLERANCE = 1.25, 0.05


@attrs.frozen(eq=False)
class InputRange:
    """What a layer was given on a sample, for each dimension."""

    mean: torch.Tensor
    reach: torch.Tensor
    """The greatest distance from the mean."""

    @classmethod
    def of(cls, rows: torch.Tensor) -> Self:
        mean = rows.mean(dim=0)
        return cls(mean, (rows - mean).abs().amax(dim=0))


class Bfloat16Linear(torch.nn.Module):  # type: ignore[misc]
    """Only the product is in bfloat16. The sums and norms between layers need more digits."""

    def __init__(self, linear: torch.nn.Linear, inputs: InputRange) -> None:
        super().__init__()
        self._mean, self._weight, self._bias = inputs.mean, linear.weight.bfloat16(), linear(inputs.mean)

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        return torch.nn.functional.linear((inputs - self._mean).bfloat16(), self._weight) + self._bias


class Int8Linear(torch.nn.Module):  # type: ignore[misc]
    """Bytes times bytes, with a scale for each token and each output, so that no token affects another.

    A few input dimensions of a transformer are huge, and would leave the others no digits. So each dimension loses
    its mean, and half of its range moves into the weights, as in SmoothQuant (Xiao and others 2023).
    """

    def __init__(self, linear: torch.nn.Linear, inputs: InputRange) -> None:
        super().__init__()
        # A dimension that the sample left quiet may be loud in other text.
        reach = inputs.reach.clamp(min=inputs.reach.quantile(0.9)).clamp(min=_TINY)
        columns = linear.weight.norm(dim=0)
        smoothing = (reach / columns.clamp(min=columns.median() / 16).clamp(min=_TINY)).sqrt()
        weight = linear.weight * smoothing
        sizes = weight.abs()
        self._steps = (sizes[:, ::2] + sizes[:, 1::2]).amax(dim=1).clamp(min=_TINY) / _PAIR_LIMIT
        self._weight = torch.ops.onednn.qlinear_prepack(weight.div_(self._steps[:, None]).round_().char(), None)
        self._zeros = torch.zeros(linear.out_features, dtype=torch.int64)
        self._scale, self._shift, self._bias = 1 / smoothing, -inputs.mean / smoothing, linear(inputs.mean)

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        rows = torch.addcmul(self._shift, inputs.reshape(-1, inputs.shape[-1]), self._scale)
        steps = torch.maximum(rows.amax(dim=1, keepdim=True), -rows.amin(dim=1, keepdim=True)).clamp_(min=_TINY) / 127
        # The cast drops the fraction, so the half makes it round. It is four times as quick by way of 16 bits.
        codes = rows.mul_(1 / steps).add_(_ZERO + 0.5).short().byte()
        # torch's public int8 layers are deprecated, and `_int_mm` is a plain loop on a processor without AVX-512.
        sums = torch.ops.onednn.qlinear_pointwise(
            codes, 1.0, _ZERO, self._weight, self._steps, self._zeros, None, 1.0, 0, torch.float32, "none", [], ""
        )
        return torch.addcmul(self._bias, sums, steps, out=sums).view(*inputs.shape[:-1], -1)


LAYERS: dict[str, Callable[[torch.nn.Linear, InputRange], torch.nn.Module]] = {
    "int8": Int8Linear,
    "bfloat16": Bfloat16Linear,
}


def worth_trying(dtype: str, device: torch.device) -> list[str]:
    """The keys of `LAYERS` that `dtype` allows and that beat float32 on this device, fastest first."""
    if device.type != "cpu":
        return [dtype] if dtype == "bfloat16" else []
    with torch.inference_mode():
        gains = {name: gain(name) for name in LAYERS if dtype in (name, "auto")}
    return sorted((name for name in gains if gains[name] >= _LEAST_GAIN), key=lambda name: -gains[name])


@cache
def gain(dtype: str) -> float:
    """How many times as fast as float32 its layer is on this CPU. It is 0 if the kernel is missing or wrong."""
    generator = torch.Generator().manual_seed(0)
    # With every value at an end of its range, a kernel that overflows gives itself away.
    inputs, weight = (
        torch.randn(rows, _TRIAL_WIDTH, generator=generator).sign() for rows in (_TRIAL_TOKENS, _TRIAL_WIDTH)
    )
    plain = torch.nn.Linear(_TRIAL_WIDTH, _TRIAL_WIDTH, bias=False, device="meta")
    plain.weight = torch.nn.Parameter(weight, requires_grad=False)
    expected = plain(inputs)
    try:
        layer = LAYERS[dtype](plain, InputRange.of(inputs))
        error = (layer(inputs) - expected).norm() / expected.norm()
    except (AttributeError, RuntimeError, TypeError):
        return 0
    if not error < _TRIAL_TOLERANCE:
        return 0
    rounds = [(_seconds(plain, inputs), _seconds(layer, inputs)) for _ in range(_TRIAL_ROUNDS)]
    return min(before for before, _ in rounds) / min(after for _, after in rounds)


def _seconds(layer: torch.nn.Module, inputs: torch.Tensor) -> float:
    """For one call, by this thread's own clock: a busy machine must not change the choice."""
    started, calls = time.thread_time(), 0
    while (spent := time.thread_time() - started) < _TRIAL_SECONDS:
        layer(inputs)
        calls += 1
    return spent / max(calls, 1)
