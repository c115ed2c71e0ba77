"""Reading a corpus from a string."""

from functools import cache

from voteens import InputFile, ReadOptions, read_corpus
from voteens.plugins.registry import Registry

installed = cache(Registry.discover)


def read_text(text, name="a.txt", **options):
    return read_corpus(InputFile(name, text.encode()), ReadOptions(**options), installed())


def entities_of(corpus):
    return [[(e.type, e.token_start, e.token_end) for e in sentence.entities] for sentence in corpus.sentences()]
