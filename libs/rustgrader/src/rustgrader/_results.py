"""The table of every case's result that the agent finds in its sandbox."""

import re
from collections.abc import Sequence

from rewardcalc import Case, Failure

RESULTS_FOLDER = "/tmp/run_tests"
MAX_RESULTS_BYTES = 512 << 10
_HEADER = "case\tresult\treason\tdetail\n"
_ROOM = MAX_RESULTS_BYTES - 200
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]")


def one_line(text: str) -> str:
    """`text` with nothing that could start a new cell or line, or steer a terminal."""
    return _CONTROL.sub(lambda control: ascii(control[0])[1:-1], text)


def results_table(cases: Sequence[Case], failures: Sequence[Failure]) -> bytes:
    """`failures` in the order given, then the passes, cut to whole lines within the limit."""
    # Each failure's name matters more than the details of a few.
    detailed = sum(len(f.case) + len(f.reason) + len(f.detail) + 8 for f in failures) < _ROOM
    failed = {failure.case for failure in failures}
    rows = [_HEADER]
    size = 0
    for failure in failures:
        if size > _ROOM:
            break
        detail = one_line(failure.detail) if detailed else ""
        rows.append(f"{failure.case}\tfail\t{one_line(failure.reason)}\t{detail}\n")
        size += len(rows[-1])
    if size <= _ROOM:
        rows += [f"{case.id}\tpass\t\t\n" for case in cases if case.id not in failed]
    table = "".join(rows).encode(errors="replace")
    if len(table) > _ROOM:
        table = table[: table.rindex(b"\n", 0, _ROOM) + 1]
        left_out = len(cases) + 1 - table.count(b"\n")
        table += (
            f"# {left_out} more cases do not fit. `paths` moves its failures to the top.\n".encode()
        )
    return table
