"""What a course site's download says about each thing in it, mostly by how it is named."""

import contextlib
import re
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

import yaml

from instructor.cells import as_text
from instructor.collecting.folders import File, Folder

CANVAS, MOODLE, BLACKBOARD = "Canvas", "Moodle", "Blackboard"
GRADESCOPE, GITHUB = "Gradescope", "GitHub Classroom"

# kingada_44100_998800_s1001.py: the user's number, then the upload's, which is no month.
CANVAS_NAME = re.compile(
    r"(?P<prefix>(?:(?P<name>\w+?)_)??(?P<late>LATE_|late_)?(?P<user>\d+|anon_\w{5})_"
    r"(?:(?P<upload>\d{3,})_|(?=(?:text|link)\.html$)))(?P<title>.+)"
)
# Ada King_657700_assignsubmission_file: a folder, or else the start of a file's name.
MOODLE_NAME = re.compile(
    r"(?P<prefix>(?P<name>.+)_(?P<user>\d+)_assignsubmission_[a-z]+)_?(?P<title>.*)"
)
# Day 14_s1001_attempt_2027-01-10-10-00-00_s1001.py, beside a receipt that ends after the time.
BLACKBOARD_NAME = re.compile(
    r"(?P<prefix>(?P<who>.+?)_attempt_(?P<time>\d{4}(?:-\d\d){5}))(?:_(?P<title>.+)|\.txt)"
)
GRADESCOPE_METADATA = "submission_metadata.yml"


@dataclass(frozen=True)
class Label:
    """With no site, all that is known is the `title`: the name that the student gave it."""

    title: str
    site: str = ""
    account: str = ""  # the same for all that one person handed in
    name: str = ""
    student_id: str = ""
    late: bool | None = None
    time: datetime | None = None
    attempt: float = 0  # larger for a later one
    earlier_attempts: int = 0  # that the site counts, but left out of the download
    feedback: str = ""  # the name under which the site takes feedback back
    receipt: bool = False


def labels(folder: Folder) -> list[tuple[str, Label]]:
    """Each name in a download, with its label. A group's work comes once for each member."""
    listed = _gradescope(folder)
    found = []
    for name in folder:
        if name in listed:
            found += [(name, label) for label in listed[name]]
        elif name != GRADESCOPE_METADATA:
            label = _blackboard(name, folder) or _moodle(name, folder) or _canvas(name, folder)
            found.append((name, label or Label(name)))
    return found


def _canvas(name: str, folder: Folder) -> Label | None:
    match = CANVAS_NAME.fullmatch(name)
    if not match or not isinstance(folder[name], File):
        return None
    # Canvas gives the last attempt only, but a later download may be unpacked over an earlier.
    others = (CANVAS_NAME.fullmatch(each) for each in folder if f"{match['user']}_" in each)
    uploads = [int(o["upload"] or 0) for o in others if o and _same_upload(o, match)]
    return Label(
        match["title"],
        CANVAS,
        account=match["user"],
        name=match["name"] or "",
        late=bool(match["late"]),
        attempt=-sum(upload > int(match["upload"] or 0) for upload in uploads),
        feedback=f"{match['prefix']}feedback.txt" if match["upload"] else "",
    )


def _same_upload(one: re.Match[str], other: re.Match[str]) -> bool:
    """Canvas calls a second s1001.py s1001-1.py."""
    a, b = (re.sub(r"-\d+(?=\.\w+$)", "", match["title"]) for match in (one, other))
    return a == b and one["user"] == other["user"]


def _moodle(name: str, folder: Folder) -> Label | None:
    if not (match := MOODLE_NAME.fullmatch(name)):
        return None
    item = folder[name]
    if isinstance(item, File):
        title, feedback = match["title"], f"{match['prefix']}_feedback.txt"
    else:
        title, feedback = " ".join(item), f"{name}/feedback.txt"
    return Label(title, MOODLE, match["user"], match["name"], feedback=feedback)


def _blackboard(name: str, folder: Folder) -> Label | None:
    if not (match := BLACKBOARD_NAME.fullmatch(name)):
        return None
    time = datetime.strptime(match["time"], "%Y-%m-%d-%H-%M-%S").astimezone()
    label = Label(match["title"] or "", BLACKBOARD, match["who"], receipt=not match["title"])
    label = replace(label, time=time, attempt=time.timestamp())
    # The assignment's title and the username may both have underscores; the receipt settles it.
    if isinstance(receipt := folder.get(f"{match['prefix']}.txt"), File):
        with contextlib.suppress(ValueError):
            who = re.match(r"[^:\n]+: *(.*) \((.+)\)", as_text(receipt.read()))
            if who and match["who"].endswith(f"_{who[2]}"):
                return replace(label, name=who[1], student_id=who[2])
    return replace(label, student_id=match["who"].rpartition("_")[2])


def _gradescope(folder: Folder) -> dict[str, list[Label]]:
    if not isinstance(metadata := folder.get(GRADESCOPE_METADATA), File):
        return {}
    try:
        # The base loader reads every value as text, so an id keeps its leading zeros.
        listed = yaml.load(metadata.read(), getattr(yaml, "CBaseLoader", yaml.BaseLoader)) or {}
        return {
            name: _submitters(name, listed[name], folder[name]) for name in {*listed} & {*folder}
        }
    except (yaml.YAMLError, ValueError, LookupError, TypeError, AttributeError) as error:
        raise ValueError(
            f"{GRADESCOPE_METADATA} is not as Gradescope writes it ({error!r:.200}); export the "
            "submissions again."
        ) from None


def _submitters(name: str, details: dict[str, Any], item: Folder | File) -> list[Label]:
    def field(fields: dict[str, Any], key: str) -> Any:
        return fields.get(f":{key}") or fields.get(key) or ""  # Ruby writes a colon before a key

    time = as_time(field(details, "created_at"))
    return [
        Label(
            name if isinstance(item, File) else " ".join(item),
            GRADESCOPE,
            account=field(who, "email") or field(who, "sid") or name,
            name=field(who, "name"),
            student_id=field(who, "sid"),
            time=time,
            attempt=time.timestamp() if time else 0,
            earlier_attempts=len(field(details, "history")),
        )
        for who in field(details, "submitters") or [{}]
    ]


def as_time(text: str) -> datetime | None:
    """A time as the sites write it. With no zone, it is taken for this computer's."""
    iso = re.sub(r" (?=Z$|[+-]\d\d:?\d\d$)", "", re.sub(r"UTC$", "Z", text.strip()))
    return datetime.fromisoformat(iso).astimezone() if iso else None
