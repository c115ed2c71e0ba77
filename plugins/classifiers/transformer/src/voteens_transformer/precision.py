"""Move a network to fewer bits, if its output on a sample stays close to float32's."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
import torch

from voteens import Floats
from voteens_transformer.kernels import LAYERS, InputRange

SAMPLE = (
    "Amina Okoro drove from Lagos to Abuja on 3 May 2019, and the Central Bank paid $4,250 for her report.",
    "lol did u see what @jo_88 posted?? not going back to st. mary's tbh #monday",
    "Yes.",
    "La doctora Núñez trabaja en el Hospital del Norte, en Sevilla (España), desde hace doce años.",
    "Mwalimu Juma alisema kwamba wanafunzi wa Dodoma watarudi shuleni Jumatatu.",
    "रमेश कल सुबह दिल्ली से पटना गया और वहाँ अपनी बहन से मिला।",
    "సీత నిన్న హైదరాబాద్ నుండి వచ్చింది.",
    "Иван Петров вчера приехал в Казань.",
    "سافر أحمد إلى القاهرة يوم الخميس.",
    "አበበ ትናንት ወደ ጎንደር ሄደ ።",
    "王明昨天去了上海。",
    "RESULTS - GROUP B: Leeds United 2, FC Porto 1; attendance 31,070",
)
"""It is fixed, so that a vector depends on its own sentence alone and a model holds nothing of the user's text."""
_LEAST_LIKENESS = 0.98


def lower_precision(model: torch.nn.Module, dtypes: Sequence[str], read_sample: Callable[[], Floats]) -> str:
    """Give the model linear layers of the first of `dtypes` that is close enough, and name it. Or else `float32`."""
    if not dtypes:
        return "float32"
    # The layer that gives a classifier's logits costs next to nothing, and lies outside its base.
    base = getattr(model, "base_model", model)
    plain = {name: each for name, each in base.named_modules() if _is_replaceable(each)}
    expected, ranges = _watch(plain, read_sample)
    for dtype in dtypes:
        try:
            with torch.inference_mode():
                _put(base, {name: LAYERS[dtype](plain[name], seen) for name, seen in ranges.items()})
            if likeness(read_sample(), expected) >= _LEAST_LIKENESS:
                return dtype
        except Exception:
            continue
    _put(base, plain)
    return "float32"


def likeness(found: Floats, expected: Floats) -> float:
    """The mean cosine of their rows, with each dimension standardised as a head would have it."""
    mean, spread = expected.mean(axis=0), expected.std(axis=0) + 1e-6
    first, second = (found - mean) / spread, (expected - mean) / spread
    lengths = np.linalg.norm(first, axis=1) * np.linalg.norm(second, axis=1)
    return float(np.mean((first * second).sum(axis=1) / (lengths + 1e-12)))


def _is_replaceable(module: torch.nn.Module) -> bool:
    """A subclass may compute something else, and int8 takes weights in pairs."""
    return type(module) is torch.nn.Linear and module.in_features % 2 == 0


def _watch(layers: dict[str, Any], read_sample: Callable[[], Floats]) -> tuple[Floats, dict[str, InputRange]]:
    """The output for the sample, and the range of what each layer was given. One that is never called has none."""
    given: dict[str, list[torch.Tensor]] = defaultdict(list)

    def note(name: str, layer: torch.nn.Module, inputs: tuple[torch.Tensor]) -> None:
        given[name].append(inputs[0].flatten(0, -2))

    hooks = [layer.register_forward_pre_hook(partial(note, name)) for name, layer in layers.items()]
    output = read_sample()
    for hook in hooks:
        hook.remove()
    return output, {name: InputRange.of(torch.cat(rows)) for name, rows in given.items()}


def _put(model: torch.nn.Module, layers: dict[str, Any]) -> None:
    for name, layer in layers.items():
        model.set_submodule(name, layer)
