"""Which torch device to use."""

import torch

from voteens_transformer.checkpoint import gist


def chosen_device(device: str) -> str:
    """`auto` is a GPU that works, or else the CPU. Any other stands for itself."""
    if device != "auto":
        return device
    offered = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available()}
    return next((name for name, is_there in offered.items() if is_there and not device_problem(name)), "cpu")


def usable_device(device: str) -> str:
    """For a saved model: one that was made on a GPU uses the CPU on a machine that has none."""
    try:
        torch.device(device := chosen_device(device))
    except RuntimeError:
        return device  # A misspelt one is left to be refused.
    return "cpu" if device_problem(device) else device


def device_problem(device: str) -> str | None:
    try:
        torch.zeros(1, device=device).cpu()
    except (AssertionError, ImportError, RuntimeError) as error:
        return gist(error).partition(". ")[0].rstrip(".")
    return None
