"""A throwaway plugin that logs each fit, and misbehaves on request. Tests copy it to a folder on PYTHONPATH."""

import ctypes
import os
import time
from pathlib import Path

import attrs
import numpy as np

import voteens

VOTEENS_INTERFACE = 1
FORGOTTEN_SHARE = 0.3


@attrs.frozen
class Lookup:
    label_of: dict

    def tag(self, batch):
        return voteens.Prediction(np.array([self.label_of.get(token, 0) for token in batch.text.tokens]))

    def save(self):
        return self.label_of


@attrs.frozen
class Probe:
    """Remembers a random share of the words."""

    role: str = ""
    folder: str = ""

    def fit(self, batch, labels, rng):
        with Path(self.folder, "fits.log").open("a") as log:
            log.write(f"{self.role} {os.getpid()}\n")
        if self.role == "raises":
            raise RuntimeError("a bug in the plugin")
        if self.role == "crashes":
            ctypes.string_at(0)
        if self.role == "hungry":
            np.ones(2**60, dtype=np.uint8)
        while self.role == "stalls" and Path(self.folder, "stall").exists():
            time.sleep(0.05)
        known = dict(zip(batch.text.tokens, labels.tolist(), strict=True))
        return Lookup({token: label for token, label in known.items() if rng.random() > FORGOTTEN_SHARE})

    def load(self, state):
        return Lookup(state)


@voteens.hookimpl
def voteens_classifiers():
    return {"probe": Probe}
