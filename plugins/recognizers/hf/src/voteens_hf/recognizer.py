"""A token-classification model over raw text."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING, ClassVar

import attrs
from attrs.validators import min_len

from voteens import Document, VoteensError
from voteens_hf.entities import find_entities
from voteens_hf.labels import bioes_labels
from voteens_hf.words import cut
from voteens_transformer.checkpoint import Checkpoint, as_bioes, find_checkpoint
from voteens_transformer.embedding import Dtype

if TYPE_CHECKING:
    from voteens_transformer.network import Network

_METHOD_VERSION = 1
"""Raise it when a change to this package changes a model's answers."""
_GROUP_CHARACTERS = 50_000
"""Texts are sorted by length within a group. A larger one would be no quicker, and its answers would come later."""
_OTHER_TASK = re.compile(r"For(SequenceClassification|MaskedLM|CausalLM|QuestionAnswering|MultipleChoice|PreTraining)$")
_NETWORK_PATH = re.compile(r"[\\/]{2}|[\\/]\?\?[\\/]")


@attrs.frozen
class HuggingFace:
    """A token-classification model from a folder or the Hugging Face hub, in its own types."""

    model: str = attrs.field(default="dslim/bert-base-NER", validator=min_len(1))
    device: str = "cpu"
    labels: tuple[str, ...] = ()
    dtype: Dtype = "float32"

    recommended_params: ClassVar[dict[str, str]] = {"device": "auto", "dtype": "auto"}

    def fingerprint(self) -> str:
        checkpoint = self._checkpoint()
        labels = self._labels(checkpoint)
        # The revision covers labels that are read as they stand.
        respelt = "" if labels == list(map(as_bioes, checkpoint.labels())) else f"/{','.join(labels)}"
        return f"{checkpoint.revision}/{_METHOD_VERSION}{respelt}"

    def answer_params(self) -> dict[str, str]:
        """Answers from any device are kept as the CPU's. The fingerprint covers the labels."""
        return {"model": self.model, "device": "cpu"} | ({} if self.dtype == "float32" else {"dtype": self.dtype})

    def load(self) -> Callable[[Sequence[str]], Iterable[Document]]:
        checkpoint = self._checkpoint()
        labels = self._labels(checkpoint)
        from voteens_transformer.devices import usable_device
        from voteens_transformer.network import open_network

        network = open_network(checkpoint, usable_device(self.device), True, None, self.dtype)
        return partial(_recognize, network, labels)

    def _labels(self, checkpoint: Checkpoint) -> list[str]:
        own = checkpoint.labels()
        if self.labels and len(self.labels) != len(own):
            raise VoteensError(f"labels: '{self.model}' has {len(own)} labels, and {len(self.labels)} are named.")
        return bioes_labels(self.model, self.labels or own)

    def _checkpoint(self) -> Checkpoint:
        """The model's files, with what can be checked without importing torch."""
        # On Windows, merely looking at such a path contacts the host that it names.
        if _NETWORK_PATH.match(self.model):
            raise VoteensError(f"The model '{self.model}' is a network path. Mount it, or copy it to this machine.")
        checkpoint = find_checkpoint(self.model)
        # A sentence classifier's weights would load without complaint, and give nonsense.
        if other := _OTHER_TASK.search(str(*(checkpoint.settings().get("architectures") or [])[:1])):
            raise VoteensError(
                f"'{self.model}' is not a token-classification model: it was made for {other[1]}. "
                "Choose one such as dslim/bert-base-NER."
            )
        return checkpoint


def _recognize(network: "Network", labels: Sequence[str], texts: Sequence[str]) -> Iterator[Document]:
    for group in _groups(texts):
        cuts = {text: cut(text, network.splitter) for text in dict.fromkeys(group)}
        longest_first = sorted((text for text in cuts if cuts[text].places), key=lambda text: -len(cuts[text].subwords))
        outputs = network.read([cuts[text].subwords for text in longest_first])
        found = {
            text: tuple(find_entities(text, cuts[text].places, logits[cuts[text].firsts], labels))
            for text, logits in zip(longest_first, outputs, strict=True)
        }
        yield from (Document(text, found.get(text, ())) for text in group)


def _groups(texts: Iterable[str]) -> Iterator[list[str]]:
    group, size = [], 0
    for text in texts:
        group.append(text)
        size += len(text) + 1
        if size >= _GROUP_CHARACTERS:
            yield group
            group, size = [], 0
    yield group
