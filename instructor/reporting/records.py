"""What is remembered of each student, so that one can be graded again without the rest."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

from instructor.reporting.essay_sheet import Essay
from instructor.reporting.uploads import Target


@dataclass(frozen=True)
class Record:
    """All that the reports need, but for the points: those are in the gradebook."""

    account: str = ""  # empty if nothing was handed in
    case_id: str = ""
    remarks: list[str] = field(default_factory=list)  # for the student, and about nobody else
    hints: dict[str, list[str]] = field(default_factory=dict)  # for each exercise that was tried
    ideas: dict[str, list[str]] = field(default_factory=dict)  # that those hints are about
    essays: list[Essay] = field(default_factory=list)
    fingerprints: list[str] = field(default_factory=list)
    address: dict[str, str] = field(default_factory=dict)
    feedback_name: str = ""
    adjustment: float = 0  # as it stood when the total was last summed
    feedback_seal: str = ""  # of the feedback as it was last written


@dataclass(frozen=True)
class Memory:
    term: str = ""
    points: dict[str, float] = field(default_factory=dict)
    target: Target | None = None
    records: dict[str, Record] = field(default_factory=dict)  # by student


def recall(path: Path) -> Memory:
    if not path.exists():
        return Memory()
    try:
        stored = json.loads(path.read_bytes())
        records = {
            student: Record(**fields | {"essays": [Essay(**each) for each in fields["essays"]]})
            for student, fields in stored["records"].items()
        }
        target = stored["target"] and Target(**stored["target"])
        return Memory(stored["term"], stored["points"], target, records)
    except (ValueError, LookupError, TypeError, AttributeError):
        raise ValueError(
            f"{path} is damaged; delete it, and grade the whole class again."
        ) from None


def as_json(memory: Memory) -> bytes:
    return json.dumps(asdict(memory), indent=1).encode()
