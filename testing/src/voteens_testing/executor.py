"""Checks of an executor. Give it the address of a cluster that the test has started, with a worker or more."""

from functools import partial

from voteens.base.errors import VoteensError
from voteens.interfaces.executor import Executor
from voteens_testing.common import describes_itself
from voteens_testing.explaining import explained


def answers_each_job_under_its_index(executor: Executor) -> None:
    with executor.connect(list) as dispatch:
        for arguments in ([b"a", b"b", b"a"], [b"c"]):
            found = sorted(dispatch(bytes.upper, arguments))
            assert found == list(enumerate(each.upper() for each in arguments)), f"upper({arguments}) gave {found}"


def refuses_workers_that_have_faults(executor: Executor) -> None:
    message = ""
    try:
        with executor.connect(partial(list, ["lacks a plugin"])) as dispatch:
            list(dispatch(bytes.upper, [b"a"]))
    except VoteensError as error:
        message = str(error)
    assert "lacks a plugin" in message, "a VoteensError must quote what find_faults gives on a worker"


EXECUTOR_CHECKS = explained(
    describes_itself, answers_each_job_under_its_index, refuses_workers_that_have_faults, interfaces=(Executor,)
)
