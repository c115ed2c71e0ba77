"""A recognizer is a ready-made tagger. It is given raw texts, and knows nothing of labels, folds or tokens."""

from collections.abc import Callable, Iterable, Sequence
from typing import Protocol

from voteens.corpus.documents import Document


class Recognizer(Protocol):
    """An attrs class whose fields are its parameters. A model keeps them, and the content of any `InputFile`.

    Those may come from a stranger's model file, so they must not choose what is imported or where anything is sent.

    It may also have `announce(self, texts: int) -> str`: a sentence for the user, shown before it is given so many
    texts, such as how many requests that will take. Its answers then count as costly, and are kept when a model tags
    too. `answer_params(self) -> Mapping[str, Any]` stands for its parameters in the cache key, and `former_params`
    for those in an earlier key.

    It may have `types(self) -> Collection[str]`: all that it can give. A run then refuses a `keep` that names another,
    and tells the user of those that would be dropped, even if its data has none.

    A class attribute `recommended_params`, a mapping, is added to the parameters that `init --recognizer` writes.
    """

    def fingerprint(self) -> str:
        """The version of what it runs. It is part of the cache key, and a model warns when it has changed.

        It is called before any training, and raises VoteensError if a pipeline, a model or a server is missing.
        """

    def load(self) -> Callable[[Sequence[str]], Iterable[Document]]:
        """A function from texts to a `Document` for each, in order, with entities in the recognizer's own types.

        Each answer is cached as it comes, so slow ones should be yielded. One that `abstains` is asked for again by
        the next run. A text may be empty or as long as a book, and its answer must not depend on the other texts.
        """
