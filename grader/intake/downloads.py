"""Reads who sent what, and when, from the names in an LMS download."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from datetime import UTC, datetime

from msgspec.structs import replace

from grader.errors import UserError
from grader.intake.files import Entry
from grader.intake.records import RECEIPT, Dating, SentFiles, Student
from grader.source.reading import Ungradable

_ID = r"[1-9][0-9]{0,17}"
_CANVAS = re.compile(
    r"(?P<prefix>"
    r"(?:(?P<hidden_late>LATE_)?anon_(?P<hidden>[A-Za-z0-9]{5})"
    rf"|(?P<name>.*?)(?P<late>_LATE|_late)?_(?P<id>{_ID}))_"
    rf"(?:(?P<attachment>{_ID})_|(?=(?:text|link)\.html\Z))"
    r")(?P<file>.+)"
)
MOODLE = re.compile(r"(?P<name>.*?)(?:_(?P<id>[0-9]+))?_assignsubmission_[a-z0-9]+(?:_(?P<file>.*))?")
_BLACKBOARD = re.compile(
    r"(?P<head>.+?_.+?)_attempt_(?P<time>[0-9]{4}(?:-[0-9]{2}){5})(?:_(?P<file>.+)|\.txt)"
)
_BRIGHTSPACE = re.compile(
    r"(?P<id>[0-9]+)-(?P<folder>[0-9]+) - (?P<who>.+?) - "
    r"(?P<date>(?:(?! - ).){0,24}?[0-9]{4}(?:-[0-9-]{5})?),?\s"
    r"(?P<hour>[0-9]{1,2})[:_]?(?P<minute>[0-9]{2})(?:\s?(?P<half>[AaPp])\.?[Mm]\.?)?(?: - (?P<file>.+))?"
)
_OTTER_STAMP = re.compile(r"_[0-9]{4}_[0-9]{2}_[0-9]{2}T[0-9]{2}_[0-9]{2}_[0-9]{2}_[0-9]{6}")
DOWNLOAD_SECONDS = 600
GRADESCOPE_INDEX = "submission_metadata.yml"


def read_download(entries: list[Entry]) -> tuple[list[SentFiles], list[Entry]]:
    """The attempts that an LMS named among these entries, and the entries that are left."""
    attempts: list[SentFiles] = []
    layouts: tuple[Callable[[list[Entry]], Iterable[SentFiles]], ...]
    layouts = (_gradescope, _moodle, _blackboard, _brightspace, _canvas)
    for layout in layouts:
        if found := list(layout(entries)):
            attempts += found
            taken = {entry for attempt in found for _, entry in attempt.files}
            entries = [entry for entry in entries if entry not in taken and entry.name != GRADESCOPE_INDEX]
    return attempts, entries


def lms_assignment(origin: str, sender: Student) -> str | None:
    """What stays the same in every download of this student's work for one assignment, and in no other."""
    if sender.lms == "moodle":
        return sender.key if "moodle" in sender.ids else None
    for name in origin.split("/"):
        if sender.lms == "blackboard" and (match := _BLACKBOARD.fullmatch(name)):
            return match["head"].removesuffix(f"_{sender.key}")
        if sender.lms == "brightspace" and (match := _BRIGHTSPACE.fullmatch(name)):
            return match["folder"]
    return None


def _matching(pattern: re.Pattern[str], entries: list[Entry]) -> Iterator[tuple[re.Match[str], Entry]]:
    return ((match, entry) for entry in entries if (match := pattern.fullmatch(entry.name)))


def _numbered(lms: str, name: str, number: str, **ids: str) -> Student:
    return Student(f"{name}_{number}", name, lms, {lms: number, **ids})


def _canvas(entries: list[Entry]) -> Iterable[SentFiles]:
    """Canvas gives one attempt for each student. Its attachments are numbered in the order of upload."""
    found = [(match, entry) for entry in entries if (match := canvas_name(entry.name))]
    groups = _numbered_groups([match for match, _ in found])
    attempts: dict[str, SentFiles] = {}
    uploads: dict[int, tuple[str, int]] = {}
    for match, entry in found:
        name, number, attachment, file = match["name"], match["id"], match["attachment"], match["file"]
        if name in groups:
            name, number, (attachment, _, file) = f"{name}_{number}", attachment, file.partition("_")
        if hidden := match["hidden"]:
            student = Student(f"anon_{hidden}", f"anon_{hidden}", "canvas", {"anonymous": hidden})
        else:
            student = _numbered("canvas", name, number)
        attempt = attempts.setdefault(hidden or number, SentFiles(student, []))
        # An id has one name, however a zip garbles it. The members of a group share the very same file.
        upload = file, entry.size
        if _ascii(attempt.student.name) != _ascii(student.name) or (
            attachment and uploads.setdefault(int(attachment), upload) != upload
        ):
            return []  # These numbers are no ids. They may be dates, as in ada_2026_11_hw.py.
        attempt.files.append((file, entry))
        attempt.order = max(attempt.order, int(attachment or 0))
        attempt.late |= bool(match["late"] or match["hidden_late"])
    # The pattern is loose enough for an ordinary name to fit it by chance.
    others = sum(1 for entry in entries if ".csv" not in entry.name and not canvas_name(entry.name))
    return attempts.values() if len(attempts) >= min(others, 3) else []


def canvas_name(name: str) -> re.Match[str] | None:
    """The time that otter puts in a zip's name is no pair of ids."""
    match, stamp = _CANVAS.fullmatch(name), _OTTER_STAMP.search(name)
    return None if match and stamp and match.start("file") > stamp.start() else match


def _numbered_groups(matches: list[re.Match[str]]) -> set[str]:
    """Groups called `Team_1` and `Team_2` put a small number before the two ids."""
    named = defaultdict(list)
    for match in matches:
        named[match["name"]].append(match)
    return {
        name
        for name, own in named.items()
        if len({match["id"] for match in own}) > 1
        and all(
            one["attachment"] and len(one["id"] or "") < 4 and re.match(rf"{_ID}_.", one["file"])
            for one in own
        )
    }


def _ascii(name: str) -> str:
    return re.sub("[^a-z0-9]", "", name)


def _moodle(entries: list[Entry]) -> Iterable[SentFiles]:
    attempts: dict[str, SentFiles] = {}
    dated: list[Entry] = []
    for match, entry in _matching(MOODLE, entries):
        name = match["name"]
        student = _numbered("moodle", name, match["id"]) if match["id"] else Student(name, name, "moodle")
        attempt = attempts.setdefault(match["id"] or name, SentFiles(student, []))
        attempt.files.append((match["file"] or "", entry))
        # The names hold no time, so only the files' dates can tell a later download from an earlier one.
        with suppress(Ungradable):
            files = entry.children() if entry.is_folder else [entry]
            attempt.order = max([attempt.order, *(file.modified for file in files)])
            dated += files
    # Moodle 4 gives every file the time of the download. Earlier versions gave that of its upload.
    dates = [file.modified for file in dated]
    if dates and max(dates) - min(dates) <= DOWNLOAD_SECONDS:
        dating = Dating.COPY if all(file.is_copy for file in dated) else Dating.DOWNLOAD
        return [replace(attempt, dating=dating) for attempt in attempts.values()]
    return attempts.values()


def _blackboard(entries: list[Entry]) -> Iterable[SentFiles]:
    found = list(_matching(_BLACKBOARD, entries))
    # The title and the username may both hold underscores. A receipt says where one ends.
    students = {match["head"]: _receipt(match["head"], entry) for match, entry in found if not match["file"]}
    title = os.path.commonprefix([match["head"] for match, _ in found]).rpartition("_")[0]
    attempts: dict[tuple[str, str], SentFiles] = {}
    for match, entry in found:
        head = match["head"]
        username = head[len(title) + 1 :] if title else head.partition("_")[2]
        student = students.get(head) or Student(username, username, "blackboard", {"username": username})
        with suppress(ValueError):  # an impossible date leaves the file to be listed under its whole name
            time = datetime.strptime(match["time"], "%Y-%m-%d-%H-%M-%S")
            attempt = attempts.setdefault((head, match["time"]), _timed(student, time))
            attempt.files.append((match["file"] or RECEIPT, entry))
    return attempts.values()


def _receipt(head: str, entry: Entry) -> Student | None:
    """The first line is `Name: Full Name (username)`, in any language."""
    with suppress(Ungradable):
        line = entry.read()[:500].decode("utf-8-sig", "replace").partition("\n")[0].strip()
        match = re.fullmatch(r"[^:：]*[:：]\s*(.*?)\s*\(([^()]+)\)", line)
        if match and head.endswith(f"_{match[2]}"):
            return Student(match[2], match[1], "blackboard", {"username": match[2]})
    return None


def _brightspace(entries: list[Entry]) -> Iterable[SentFiles]:
    attempts: dict[tuple[str, str, datetime | None], SentFiles] = {}
    for match, entry in _matching(_BRIGHTSPACE, entries):
        # Some sites put a username or a student number beside the name.
        name, *others = sorted(match["who"].split(" - "), key=lambda part: " " not in part)
        student = _numbered("brightspace", name, match["id"], **({"alias": others[0]} if others else {}))
        time = _brightspace_time(match)
        attempt = attempts.setdefault((match["id"], match["folder"], time), _timed(student, time))
        attempt.files.append((match["file"] or "", entry))
    return attempts.values()


def _brightspace_time(match: re.Match[str]) -> datetime | None:
    """Without times, a student's files make one attempt, so that differing ones are flagged."""
    hour = int(match["hour"])
    if match["half"]:
        hour = hour % 12 + (12 if match["half"] in "Pp" else 0)
    date = re.sub("[,.]", "", match["date"]).replace("Sept ", "Sep ")
    for spelling in ("%b %d %Y", "%B %d %Y", "%d %b %Y", "%d %B %Y", "%Y-%m-%d"):
        with suppress(ValueError):
            return datetime.strptime(date, spelling).replace(hour=hour, minute=int(match["minute"]))
    return None


def _gradescope(entries: list[Entry]) -> Iterator[SentFiles]:
    index = next((entry for entry in entries if entry.name == GRADESCOPE_INDEX), None)
    if index is None:
        return
    import yaml

    try:
        # The base loaders keep every value as text, so a student number keeps its leading zeros.
        records = yaml.load(index.read(), getattr(yaml, "CBaseLoader", yaml.BaseLoader))
        for entry in entries:
            record = records.get(entry.name, {})
            for person in record.get(":submitters") or []:
                ids = {
                    kind: text for kind in ("email", "sid") if (text := person.get(f":{kind}", "").strip())
                }
                name = person[":name"].strip()
                key = ids.get("email") or f"{name}_{ids.get('sid') or entry.name}"
                time = datetime.fromisoformat(re.sub(r" (?=[Z+-])", "", record[":created_at"]))
                attempt = _timed(Student(key, name, "gradescope", ids), time)
                attempt.files.append(("", entry))
                yield attempt
    except Ungradable as error:
        raise UserError(error.message) from error
    except (yaml.YAMLError, AttributeError, KeyError, TypeError, ValueError) as error:
        raise UserError(f"{GRADESCOPE_INDEX} is damaged. Export the submissions again.") from error


def _timed(student: Student, time: datetime | None) -> SentFiles:
    return SentFiles(student, [], order_of(time), time)


def order_of(time: datetime | None) -> int:
    return int(time.replace(tzinfo=time.tzinfo or UTC).timestamp()) if time else 0
