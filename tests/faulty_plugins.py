"""A small plugin of each kind that is sound, or has the one fault that it is asked for. Workers import this module."""

import itertools
import json
import multiprocessing
import os
import random

import attrs
import numpy as np

from voteens import Breeder, Entity, Prediction, Search, Sentence, Spans, TokenFeature, VoteRule, VoteSpace, WordFeature
from voteens.corpus.scoring import score

CALLS = itertools.count()


@attrs.frozen
class Lookup:
    """Each word's last label in training."""

    fault: str = ""

    def fit(self, batch, labels, rng):
        if self.fault == "needs two classes" and len(set(labels)) < 2:
            raise ValueError("one class")
        if self.fault == "needs long sentences" and batch.text.sentence_count == len(batch.text):
            raise ValueError("no pairs")
        if self.fault == "ends its worker" and multiprocessing.parent_process():
            os._exit(1)
        if self.fault == "renumbers labels":
            labels = np.unique(labels, return_inverse=True)[1]
        seed = {"unseeded": next(CALLS), "uses hash": abs(hash("word")), "uses the cache": int(bool(batch.cache))}
        order = np.random.default_rng(seed.get(self.fault, 0)).permutation(len(labels))
        table = {batch.text.tokens[at]: int(labels[at]) for at in order}
        if self.fault == "changes labels":
            labels[0] += 1
        return LookupTagger({} if self.fault == "learns nothing" else table, self.fault)

    def load(self, state):
        return LookupTagger({} if self.fault == "forgets" else state["table"], self.fault)


@attrs.frozen
class LookupTagger:
    table: dict
    fault: str

    def tag(self, batch):
        unknown = {"no label for new words": -1, "looks at the batch": len(batch.text) % len(batch.label_set)}
        return Prediction(np.array([self.table.get(token, unknown.get(self.fault, 0)) for token in batch.text.tokens]))

    def save(self):
        return {"table": self.table, "words": set(self.table) if self.fault == "saves a set" else []}


@attrs.frozen
class Climb:
    """Keeps the best of its neighbours."""

    objective_count = 1
    needs_loss = False
    fault: str = ""

    def optimize(self, problem, rng):
        if self.fault == "seeds the global generator":
            random.seed(next(CALLS))
        if self.fault == "borrows the global generator":
            random.seed(0)
            problem.evaluate(problem.lower[None])
            rng = np.random.default_rng(random.getrandbits(32))
        if self.fault == "ignores starts":
            problem = attrs.evolve(problem, starts=problem.starts[:0])
        if self.fault == "ignores binary":
            problem = attrs.evolve(problem, binary=False)
        breeder = Breeder(problem, np.random.default_rng(next(CALLS)) if self.fault == "unseeded" else rng)
        best, history = breeder.first(1), []
        for step in range(40):
            tried = np.vstack([best, breeder.mutate(best.repeat(9, axis=0), 0.1, 0.2)])
            values = problem.evaluate(tried)[:, 0]
            best = tried[[values.argmin() if self.fault == "minimises" else values.argmax()]]
            history.append((10 * step, [values.mean() if self.fault == "logs the mean" else values.max()]))
        return Search(tried if self.fault == "returns everything" else best, history)


@attrs.frozen
class Position:
    """Where each token stands in its sentence."""

    fault: str = ""

    def fit(self, text, language):
        return {"names": {0 if self.fault == "integer keys" else "0": "first"}}

    def features(self, text, state):
        rows = np.arange(len(text)) - (0 if self.fault == "counts from the batch" else text.offsets[text.sentence_ids])
        values = [state["names"].get(0, "other"), *map(int if self.fault == "numbers" else str, range(len(text)))]
        yield TokenFeature(str(len(text)) if self.fault == "changing name" else "place", values, rows)
        if self.fault == "finds nothing":
            yield WordFeature("letters", list, find=lambda words, values: (rows[:0], rows[:0]))


@attrs.frozen
class Dictator:
    """The member with the highest gene decides."""

    has_loss = False
    fault: str = ""

    def space(self, ballots, gold):
        def rule(genes):
            return VoteRule((int(genes.argmax()),), ("all",), np.ones((1, 1)))

        def count(candidates):
            scores = [score(gold, self.vote(rule(g), ballots.of_members(rule(g).members))) for g in candidates]
            proposed = [each.gold if self.fault == "miscounts" else each.predicted for each in scores]
            return np.array([each.correct for each in scores]), np.array(proposed)

        loss = (lambda genes: (genes @ genes, genes)) if self.fault == "half the gradient" else None
        return VoteSpace(np.zeros(len(ballots.members)), np.ones(len(ballots.members)), count, rule, loss=loss)

    def vote(self, rule, ballots):
        return Spans.join(ballots.members * (2 if self.fault == "overlaps" else 1))


@attrs.frozen
class Rows:
    """A sentence a line, as a JSON list."""

    keeps_nesting = True
    fault: str = ""

    def read(self, source):
        for number, line in enumerate(source.text.split("\n")[:-1], start=0 if self.fault == "counts from 0" else 1):
            try:
                tokens, entities = json.loads(line)
            except ValueError:
                if self.fault == "crashes":
                    raise
                raise source.error(number, "this is not a row.") from None
            yield Sentence(tuple(tokens), tuple(Entity(*each) for each in entities), lines=(number,) * len(tokens))

    def write(self, sentences, scheme):
        for each in list(sentences) if self.fault == "holds everything" else sentences:
            tokens = " ".join(each.tokens).split() if self.fault == "splits tokens" else each.tokens
            yield json.dumps([tokens, [(e.type, e.token_start, e.token_end) for e in each.entities]]) + "\n"


@attrs.frozen
class Summary:
    """How many types the selected system met."""

    file_name = "summary.html"
    fault: str = ""

    def render(self, run):
        system = run.results.systems[run.results.selected]
        types = (system.test if self.fault == "needs a test set" else system.tuning).types
        return str(list(types) if self.fault == "does not escape" else len(types)).encode()


@attrs.frozen
class Follower:
    """Follows the member with the most right entities."""

    needs_gold = True

    fault: str = ""

    def learn(self, ballots, gold, rng):
        if self.fault == "unpacks the gold":
            _starts, _ends = gold
        if self.fault == "needs the text":
            len(ballots.text)
        right = np.array([member.found_in(gold).sum() for member in ballots.members])
        chosen = right.argmin() if self.fault == "follows the worst" else right.argmax()
        source = np.random.default_rng() if self.fault == "unseeded" else rng
        return VoteRule((int(chosen),), ("all",), source.random((1, 1)))

    def vote(self, rule, ballots):
        [member] = ballots.members
        if self.fault == "looks at the batch":
            return member[member.starts < 20]
        return list(member) if self.fault == "returns triples" else member
