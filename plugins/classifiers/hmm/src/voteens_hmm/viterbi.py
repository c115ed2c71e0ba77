"""Viterbi search of any order, over only the labels that each word can have, for many sentences at once."""

from collections.abc import Callable

import attrs
import numpy as np

from voteens import Floats, Ints

MAX_PATHS = 256
"""Paths kept per sentence. The search is exact while a trigram model has 16 labels or fewer."""
_MAX_STEP_SIZE = 2**21


@attrs.frozen(eq=False)
class Lattice:
    """A history is the last labels as digits in base `labels + 1`. The extra digit stands before the sentence."""

    transitions: Floats
    """`[history, label]`, as logarithms."""
    choices: Ints
    """Word `w` can have the labels `choices[first_choice[w]:first_choice[w + 1]]`."""
    first_choice: Ints
    emission: Callable[[Ints, Ints, Ints], Floats]
    """The log probability of words, given the previous labels and their own."""

    def best_labels(self, words: Ints, offsets: Ints) -> Ints:
        histories, label_count = self.transitions.shape
        group_size = max(1, _MAX_STEP_SIZE // (min(histories, MAX_PATHS) * label_count))
        longest_first = np.argsort(-np.diff(offsets), kind="stable")
        labels = np.zeros(len(words), dtype=np.int32)
        for first in range(0, len(longest_first), group_size):
            group = longest_first[first : first + group_size]
            self._search(words, offsets[group], offsets[group + 1], labels)
        return labels

    def _search(self, words: Ints, starts: Ints, ends: Ints, labels: Ints) -> None:
        """Fill in `labels` for these sentences, the longest of which is the first."""
        histories, label_count = self.transitions.shape
        base = label_count + 1
        # Paths are in order of sentence, and the best of each sentence comes first.
        sentence: Ints = np.arange(len(starts))
        history, score = np.full(len(starts), histories - 1), np.zeros(len(starts))
        steps = []
        for position in range(ends[0] - starts[0]):
            token = starts[sentence] + position
            word = words[token[token < ends[sentence]]]
            counts = self.first_choice[word + 1] - self.first_choice[word]
            parent = np.repeat(np.arange(len(word)), counts)
            label = self.choices[
                (self.first_choice[word] - np.cumsum(counts) + counts)[parent] + np.arange(len(parent))
            ]
            sentence, history = sentence[parent], history[parent]
            score = (
                score[parent] + self.transitions[history, label] + self.emission(word[parent], history % base, label)
            )
            history = (history * base + label) % histories
            kept = _survivors(sentence, sentence * histories + history, score)
            sentence, history, score = sentence[kept], history[kept], score[kept]
            best = np.flatnonzero(np.diff(sentence, prepend=-1))
            steps.append((parent[kept].astype(np.int32), label[kept].astype(np.int32), best))

        path: Ints = np.zeros(0, dtype=np.int64)
        for position, (parents, step_labels, best) in reversed(list(enumerate(steps))):
            path = np.concatenate([path, best[len(path) :]])
            labels[starts[: len(path)] + position] = step_labels[path]
            path = parents[path]


def _survivors(sentence: Ints, state: Ints, score: Floats) -> Ints:
    """The best path into each state, by sentence and then best first."""
    _, state_ids = np.unique(state, return_inverse=True)
    best = np.full(state_ids.max() + 1, -np.inf)
    np.maximum.at(best, state_ids, score)
    winners = np.flatnonzero(score == best[state_ids])
    winners = winners[np.unique(state_ids[winners], return_index=True)[1]]
    ranked = winners[np.lexsort((-score[winners], sentence[winners]))]
    rank = np.arange(len(ranked)) - np.searchsorted(sentence[ranked], sentence[ranked])
    return ranked[rank < MAX_PATHS]
