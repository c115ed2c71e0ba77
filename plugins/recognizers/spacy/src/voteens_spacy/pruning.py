"""Turning off the components that a pipeline's entities do not need."""

from typing import Any

_LEARNERS = {"ner", "beam_ner"}
_RULERS = {"entity_ruler", "future_entity_ruler", "span_ruler"}
# A learner ends its entities at the sentence ends that a parser sets.
_SEGMENTERS = {"parser", "beam_parser", "sentencizer", "senter", "token_splitter", "merge_entities"}
_EMBEDDERS = {"tok2vec", "transformer", "curated_transformer"}
_ANNOTATORS = {
    "attribute_ruler", "doc_cleaner", "entity_linker", "lemmatizer", "morphologizer", "span_finder",
    "spancat", "spancat_singlelabel", "tagger", "textcat", "textcat_multilabel", "trainable_lemmatizer",
}  # fmt: skip
_ANNOTATIONS = {"POS", "TAG", "MORPH", "LEMMA", "DEP", "NORM", "SENT_START", "IS_SENT_START", "_"}

OWN_FACTORIES = _LEARNERS | _RULERS | _SEGMENTERS | _ANNOTATORS | {"tok2vec", "merge_noun_chunks", "merge_subtokens"}


def keep_what_entities_need(nlp: Any) -> bool:
    """False if nothing in the pipeline can find entities."""
    kept: set[str] = set()
    needs_all = False
    for name, component in reversed(nlp.pipeline):
        factory = nlp.get_pipe_meta(name).factory
        if factory in _EMBEDDERS:
            is_needed = bool(kept.intersection(component.listening_components))
        elif factory in _SEGMENTERS:
            is_needed = bool(kept)
        elif factory == "attribute_ruler":
            is_needed = any(str(key).upper().startswith("ENT_") for each in component.patterns for key in each["attrs"])
            needs_all |= is_needed
        else:
            is_needed = factory not in _ANNOTATORS
            # Nobody knows what a stranger's component reads.
            needs_all |= _reads_annotations(component) if factory in _RULERS else is_needed and factory not in _LEARNERS
        if is_needed or needs_all:
            kept.add(name)
        else:
            nlp.disable_pipe(name)
    return bool(kept)


def ruled_groups(nlp: Any) -> list[str]:
    """The span groups that hold what span rulers find. By default such a ruler leaves `doc.ents` alone."""
    rulers = (component for name, component in nlp.pipeline if nlp.get_pipe_meta(name).factory == "span_ruler")
    return [ruler.key for ruler in rulers if ruler.key and not ruler.annotate_ents]


def _reads_annotations(ruler: Any) -> bool:
    tokens = (token for each in ruler.patterns if not isinstance(each["pattern"], str) for token in each["pattern"])
    keys = {ruler.phrase_matcher_attr, *(key for token in tokens for key in token)}
    return any(isinstance(key, int) or str(key).upper() in _ANNOTATIONS for key in keys)
