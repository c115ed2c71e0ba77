"""How a run tells its caller what is happening. It prints nothing itself."""

from collections.abc import Callable, Iterable

import attrs

from voteens.base.errors import Notice


@attrs.frozen
class Listener:
    on_notice: Callable[[Notice], None] | None = None
    on_progress: Callable[[str, int, int], None] | None = None
    notices: list[Notice] = attrs.field(factory=list, init=False)

    def notify(self, notices: Iterable[Notice]) -> None:
        """Each is passed on once, however often it arises."""
        for notice in notices:
            if notice not in self.notices:
                self.notices.append(notice)
                if self.on_notice:
                    self.on_notice(notice)

    def progress(self, stage: str, done: int, total: int) -> None:
        if self.on_progress:
            self.on_progress(stage, done, total)
