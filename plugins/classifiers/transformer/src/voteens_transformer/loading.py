"""Build a model's parts from its files, running no code that comes with it."""

import importlib.util
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch
import transformers
from safetensors.torch import load_file

from voteens import VoteensError
from voteens_transformer.checkpoint import WEIGHTS, Checkpoint

_UNCUTTABLE = ("canine", "funnel")
"""Their middle layers work on a shortened sequence, and only the whole network gives a row for each subword."""
_SENTENCEPIECE_PACKAGES = {"sentencepiece": "sentencepiece", "protobuf": "google.protobuf"}


def read_config(checkpoint: Checkpoint) -> Any:
    settings = checkpoint.settings()
    if settings.get("model_type") not in transformers.CONFIG_MAPPING:
        raise VoteensError(
            f"'{checkpoint.name}' is of a type that transformers {transformers.__version__} does not include "
            f"({settings.get('model_type')}), and code that comes with a model is never run. Choose another model."
        )
    if settings.get("quantization_config"):
        raise VoteensError(f"'{checkpoint.name}' is quantised. Choose the model that it was made from.")
    return transformers.AutoConfig.from_pretrained(checkpoint.folder, trust_remote_code=False)


def cut(checkpoint: Checkpoint, config: Any, layer: int | None) -> None:
    """Make the settings those of a network that ends at `layer`."""
    depth = config.num_hidden_layers
    if config.model_type in _UNCUTTABLE:
        if layer not in (None, depth):
            raise VoteensError(f"'{checkpoint.name}' is a {config.model_type} model, used whole. Leave out `layer`.")
        return
    if layer is not None and layer > depth:
        raise VoteensError(f"layer is {layer}, but '{checkpoint.name}' has {depth} layers. Choose from 1 to {depth}.")
    config.num_hidden_layers = layer = layer or round(depth * 2 / 3)
    # Some settings have a value for each layer, such as Longformer's attention windows.
    for name, value in list(vars(config).items()):
        if isinstance(value, list) and len(value) == depth:
            setattr(config, name, value[:layer])


def lower_layers(config: Any, mix: int) -> list[int]:
    """With the last layer, these are `mix` layers at even steps; or fewer, if the network has no more to give."""
    depth = config.num_hidden_layers
    steps = {depth * step // mix for step in range(1, mix)}
    return [] if config.model_type in _UNCUTTABLE else sorted(steps - {0})


def read_tokenizer(checkpoint: Checkpoint) -> Any:
    folder = checkpoint.folder
    has_own_file = (folder / "tokenizer.json").is_file()
    try:
        # A user's token that is spelt like [SEP] or <s> is only text.
        tokenizer = transformers.AutoTokenizer.from_pretrained(
            folder, trust_remote_code=False, split_special_tokens=True
        )
    except Exception as error:
        # The library tries other formats in turn, and its message is about the last of them.
        if not has_own_file and (file := next(folder.glob("*.model"), None)):
            raise VoteensError(f"The tokenizer of '{checkpoint.name}' {_sentencepiece_problem(file.name)}") from None
        if isinstance(error, ImportError):
            needs = " ".join(str(error).split())
            raise VoteensError(f"The tokenizer of '{checkpoint.name}' needs another package. {needs}") from None
        if not checkpoint.has_vocabulary():
            raise checkpoint.lacks_tokenizer() from None
        raise
    # With no vocabulary file, transformers makes up a tokenizer to which every word is unknown. One that reads code
    # points or bytes needs no file.
    names = tokenizer.vocab_files_names.values()
    if names and not has_own_file and not any((folder / name).is_file() for name in names):
        raise checkpoint.lacks_tokenizer()
    return tokenizer


def _sentencepiece_problem(file: str) -> str:
    if missing := [package for package, module in _SENTENCEPIECE_PACKAGES.items() if not _is_installed(module)]:
        return f"is a SentencePiece file, {file}. To read it, run: pip install {' '.join(missing)}"
    return f"cannot be read from {file}. Get the model's files again."


def _is_installed(module: str) -> bool:
    try:
        return importlib.util.find_spec(module) is not None
    except ModuleNotFoundError:  # Its parent is missing.
        return False


def read_weights(checkpoint: Checkpoint, config: Any, classifies: bool) -> Any:
    architectures = transformers.MODEL_FOR_TOKEN_CLASSIFICATION_MAPPING if classifies else transformers.MODEL_MAPPING
    if type(config) not in architectures or getattr(config, "is_encoder_decoder", False):
        raise VoteensError(f"'{checkpoint.name}' is a {config.model_type} model. Choose an encoder such as BERT.")
    # Given a folder, transformers would follow its settings to pickles, adapters and downloaded attention kernels.
    tensors = {name: tensor for file in checkpoint.folder.glob(WEIGHTS) for name, tensor in load_file(file).items()}
    # Funnel has two classes, and the first gives a row for each subword.
    architecture = found[0] if isinstance(found := architectures[type(config)], tuple) else found
    model, report = architecture.from_pretrained(
        None,
        config=config,
        state_dict=tensors,
        dtype=torch.float32,
        attn_implementation="eager",
        output_loading_info=True,
    )
    if missing := sorted(name for name in report["missing_keys"] if "pooler" not in name):
        kind = "a token-classification model" if classifies else "a whole encoder"
        raise VoteensError(f"'{checkpoint.name}' is not {kind}: it has no weights for {missing[0]}.")
    return model


@contextmanager
def quiet() -> Iterator[None]:
    """Hide the library's own bars, and its report on the layers that were cut off."""
    logging = transformers.logging
    verbosity, had_bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        if had_bars:
            logging.enable_progress_bar()
