"""A model's vote over the outputs of taggers that were run elsewhere."""

from collections.abc import Mapping

import attrs
import numpy as np

from voteens.base.errors import Notice, VoteensError
from voteens.corpus.alignment import Alignment
from voteens.corpus.corpus import Corpus
from voteens.corpus.silence import Silence
from voteens.corpus.spans import Spans
from voteens.formats.outputs import join_outputs
from voteens.interfaces.target import OperatingPoint
from voteens.models.engine import Engine


def vote_over(
    engine: Engine,
    outputs: Mapping[str, Corpus],
    alignment: Alignment,
    min_confidence: float,
    point: OperatingPoint | None,
    text: Corpus | None = None,
) -> tuple[Corpus, Silence]:
    """The result is over `text`, or else over the outputs' own. Its notices are those of all the outputs."""
    contents = engine.contents
    if set(outputs) != set(contents.inputs):
        raise VoteensError(f"{engine.origin} needs the outputs of {', '.join(contents.inputs) or 'no outside tagger'}.")
    prepared = {name: contents.prepared(each, each.entities.types, engine.registry) for name, each in outputs.items()}
    pool = engine.registry.offered("combiner", "pool")
    text, answers, is_shared_out = join_outputs(prepared, text, alignment, engine.task, engine.splitter, pool)
    notices = [notice for answer in answers.values() for notice in answer.notices]
    notices += [Notice("most outputs have only a part of the text. Each abstains on the rest.")] * is_shared_out
    for name, corpus in prepared.items():
        if strange := contents.system.unknown_types(name, corpus.entities):
            message = f"{name} has types that the vote was not tuned on, which are ignored: {', '.join(strange[:12])}."
            notices.append(Notice(message, corpus.place(corpus.entities.with_types(strange).starts[0])))
    tagged = list(engine.tag(text.documents(with_sentences=True), min_confidence, point, outputs=answers))
    entities = Spans.join([each.entities for each in tagged])
    if not contents.system.calibration:
        entities = attrs.evolve(entities, scores=np.zeros(len(entities)))
    voted = attrs.evolve(text, text=attrs.evolve(text.text, columns={}), entities=entities, notices=tuple(notices))
    return voted, tagged[0].silence if tagged else Silence()
