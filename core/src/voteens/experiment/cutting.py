"""How a run and its model cut raw text. A plugin learns it, and with none the general rules stand."""

from voteens.base.arrays import State
from voteens.base.errors import VoteensError
from voteens.corpus.corpus import Corpus
from voteens.corpus.masking import masked
from voteens.corpus.raw_text import RawText
from voteens.corpus.splitter import UNTRAINED, LineSplitter, load_splitter
from voteens.corpus.tokenizing import split_plainly
from voteens.interfaces.steps import CuttingStep
from voteens.plugins.registry import Registry

_BESIDE_A_LANGUAGE = ("abbreviations", "dots_apart", "in_words")
"""The conventions that apply where a language has a splitter of its own."""


def learn_cutting(train: Corpus, language_split: LineSplitter, registry: Registry) -> State:
    """From its tokens or, if voteens made those with no model, from the entities that they cannot express."""
    step: CuttingStep | None = registry.step("cutting")
    if not step:
        return UNTRAINED
    if train.has_offsets_alone:
        return UNTRAINED | {"refinement": refinement} if (refinement := step.refinement(train)) else UNTRAINED
    seen = step.conventions(masked(train.text))
    return seen if language_split is split_plainly else UNTRAINED | {key: seen[key] for key in _BESIDE_A_LANGUAGE}


def splitter_of(state: State | None, language_split: LineSplitter, registry: Registry) -> LineSplitter:
    """A model of format 1 has no state, and cuts as its language does."""
    if state is None:
        return language_split
    try:
        split = load_splitter({key: value for key, value in state.items() if key != "refinement"}, language_split)
        if "refinement" not in state:
            return split
        step: CuttingStep = registry.find("step", "cutting").value()
        return step.refined(split, state["refinement"])
    except (TypeError, ValueError) as error:
        raise VoteensError("the model is damaged: its way of cutting raw text cannot be read.") from error


def cut_again(corpus: Corpus, state: State, language_split: LineSplitter, registry: Registry) -> Corpus:
    """A corpus that was cut with no model, as `state` cuts it. Its entities move with the text, and have no say."""
    if state == UNTRAINED or not (corpus.raw and corpus.has_offsets_alone):
        return corpus
    text, raw = RawText.cut(corpus.raw.documents, splitter_of(state, language_split, registry))
    earlier = corpus.raw.ends.searchsorted(raw.starts, side="right").clip(max=len(corpus.text) - 1)
    sentences = corpus.text.sentence_ids[earlier[text.offsets[:-1]]]
    return Corpus(
        text,
        raw.to_tokens(corpus.raw.to_characters(corpus.entities), text),
        tuple(corpus.files[at] for at in sentences.tolist()),
        corpus.lines[earlier],
        corpus.notices,
        raw=raw,
        abstains=None if corpus.abstains is None else corpus.abstains[sentences],
    )
