"""What forms, letters and reports depend on, as features: fields, lines, patterns, and a word's other mentions."""

from collections.abc import Iterator
from typing import ClassVar, Literal, get_args

import attrs

import voteens
from voteens import Language, State, Text, TokenFeature, WordFeature

VOTEENS_INTERFACE = 1

Part = Literal["field", "line", "mentions", "patterns", "spacing"]


@attrs.frozen
class DocumentContext:
    """A token's field and line, the spacing and patterns round it, and its word's other mention in the document."""

    use: tuple[Part, ...] = attrs.field(default=get_args(Part), validator=attrs.validators.min_len(1))

    reads_documents: ClassVar[bool] = True

    @staticmethod
    def recommend(request: voteens.RecipeRequest) -> list[voteens.RecipePart]:
        comment = "field names, line starts, and a word's other mentions in its document"
        return [voteens.RecipePart(comment, "{}", is_used=True)] if request.has_documents else []

    def fit(self, text: Text, language: Language) -> State:
        from voteens_document.describing import learn

        return learn(text)

    def features(self, text: Text, state: State) -> Iterator[WordFeature | TokenFeature]:
        from voteens_document.describing import describe

        return (feature for part in self.use for feature in describe(part, text, state))


@voteens.hookimpl
def voteens_feature_sets() -> dict[str, type[voteens.FeatureSet]]:
    return {"document": DocumentContext}
