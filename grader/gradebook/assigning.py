"""Says which exercises a download is for, so that a wrong upload cannot touch another week's mark."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from math import inf
from pathlib import Path

from grader.gradebook.records import Attempt, Filing
from grader.intake.downloads import lms_assignment
from grader.intake.matching import identities


class Past:
    """What earlier runs found."""

    def __init__(self, attempts: Sequence[Attempt]) -> None:
        self.first_run: dict[str, int] = {}
        self.senders: dict[str, set[str]] = defaultdict(set)
        # By exercise, the senders in each run's download.
        self._runs: dict[str, dict[tuple[int, str], set[str]]] = defaultdict(lambda: defaultdict(set))
        self._files: set[tuple[str, ...]] = set()
        self.placed: dict[str, list[Attempt]] = defaultdict(list)
        self._homes: dict[str, set[str]] = defaultdict(set)  # exercises, by the LMS's assignment
        self._unsure = {_arrival(one) for one in attempts if one.is_unsure}
        for one in (one for one in attempts if not one.is_unsure):
            if one.filing is not Filing.EXTRA and (label := _lms_assignment(one)):
                self._homes[label].add(one.exercise)
            if one.filing not in (Filing.MISFILED, Filing.EXTRA):
                self.first_run.setdefault(one.exercise, one.run)
                self.senders[one.exercise].add(one.sender.key)
                self._runs[one.exercise][one.run, one.download].add(one.sender.key)
                self._files.add(_file(one))
                self.placed[one.exercise].append(one)

    def was_unsure(self, attempt: Attempt) -> bool:
        """To grade the same download again settles nothing."""
        return _arrival(attempt) in self._unsure

    def home_of(self, download: Sequence[Attempt]) -> str | None:
        """The exercise that the same assignment in the LMS was for before, if it was for one."""
        labels = map(_lms_assignment, download)
        homes = Counter(name for label in labels for name in self._homes.get(label or "", ()))
        return next(iter(homes)) if len(homes) == 1 else None

    def is_other_assignment(self, exercise: str, found: Sequence[Attempt]) -> bool:
        """Whether its students sent their work for the exercise to another of the LMS's assignments."""
        labels = set(map(_lms_assignment, found)) - {None}
        if not labels or any(exercise in self._homes.get(label or "", ()) for label in labels):
            return False
        earlier = [one.sender for one in self.placed[exercise] if _lms_assignment(one)]
        ids = {label for sender in earlier for label in identities(sender)}
        # Without its worksheet, Moodle gives only names. Another section may have a namesake or two.
        names = {one.sender.name for one in found}
        is_same_class = len(names & {sender.name for sender in earlier}) > len(names) / 2
        return is_same_class or any(identities(one.sender) & ids for one in found)

    def displacing(self, exercise: str, found: Sequence[Attempt]) -> list[Attempt]:
        """The new work of students who have some, unless the download is plainly the exercise's own."""
        earlier = self.placed[exercise]
        is_own = self._continues(exercise, found) or any(
            exercise in self._homes.get(_lms_assignment(one) or "", ())
            or (one.sender.lms != "plain" and _file(one) in self._files)
            for one in found
        )
        if is_own or self.is_repeated(exercise, found):
            return [one for one in found if self.was_unsure(one) and one.sender.lms != "moodle"]
        people = {label for one in earlier for label in _labels(one)}
        same = {(label, one.content) for one in earlier for label in _labels(one)}
        return [
            one
            for one in found
            if _labels(one) & people and not any((label, one.content) in same for label in _labels(one))
        ]

    def _continues(self, exercise: str, found: Sequence[Attempt]) -> bool:
        """Whether it has everyone from an earlier download, and more unchanged files than a few leftovers."""
        here, work = {one.sender.key for one in found}, {(one.sender.key, one.content) for one in found}
        runs = self._runs[exercise]
        whole = {key for key, senders in runs.items() if senders <= here}
        unchanged = Counter(
            (old.run, old.download)
            for old in self.placed[exercise]
            if old.sender.lms == "plain" and (old.sender.key, old.content) in work
        )
        return any(unchanged[key] >= len(runs[key]) / 5 for key in whole)

    def is_in_its_folder(self, exercise: str, found: Sequence[Attempt]) -> bool:
        """Whether it is where the exercise's work was before, and no later exercise's."""
        later = [one for name in self.later(exercise) for one in self.placed[name]]
        return bool(_folders(found) & _folders(self.placed[exercise]) - _folders(later))

    def has_all(self, exercise: str, found: Sequence[Attempt]) -> bool:
        """Whether each of these students has handed the exercise in."""
        people = {label for one in self.placed[exercise] for label in _labels(one)}
        return all(_labels(one) & people for one in found)

    def is_for_few(self, exercise: str, found: Sequence[Attempt]) -> bool:
        """Whether it lacks half or more of those who have handed the exercise in."""
        here = {label for one in found for label in _labels(one)}
        back = {one.sender.key for one in self.placed[exercise] if _labels(one) & here}
        return len(back) <= len(self.senders[exercise]) / 2

    def later(self, exercise: str, new: Iterable[str] = ()) -> set[str]:
        """The exercises that were first graded after it, with those of `new` that have not been yet."""
        first = self.first_run.get(exercise, inf)
        return {name for name in (*self.first_run, *new) if self.first_run.get(name, inf) > first}

    def is_repeated(self, exercise: str, found: Sequence[Attempt]) -> bool:
        """Whether most of what the exercise has is here again, untouched."""
        same = {one.sender.key for one in found if _file(one) in self._files}
        return len(same) > len(self.senders[exercise]) / 2

    def came_with(self, exercise: str, other: str, found: Sequence[Attempt]) -> bool:
        """Whether the two came in one download before, and the same students are here again."""
        here = {one.sender.key for one in found}
        shared = (senders for key, senders in self._runs[exercise].items() if key in self._runs[other])
        return any(len(senders & here) > len(senders) / 2 for senders in shared)


def strays_in(download: Sequence[Attempt], past: Past) -> tuple[str, set[str]]:
    """The exercise that the download is mainly for, and those that have no place in it."""
    found = defaultdict(list)
    for attempt in download:
        found[attempt.exercise].append(attempt)
    everyone = len({attempt.sender.key for attempt in download})
    share = {name: len({one.sender.key for one in own}) / everyone for name, own in found.items()}
    repeated = {name for name, own in found.items() if past.is_repeated(name, own)}

    def likelihood(name: str) -> tuple[bool, bool, float, float]:
        # Students send an earlier week's file by mistake far more often than a later one's.
        return share[name] >= 1 / 3, name in repeated, past.first_run.get(name, inf), share[name]

    if (home := past.home_of(download)) and (home in found or everyone < 3):
        others = found.keys() - {home}
        if all(past.first_run.get(name, inf) < past.first_run.get(home, inf) for name in others):
            return home, others
    main = max(sorted(found), key=likelihood)
    is_plain = all(attempt.sender.lms in ("plain", "nbgrader") for attempt in download)

    def is_stray(name: str) -> bool:
        if name == main or name in repeated or past.came_with(name, main, found[name]):
            return False
        if name not in past.first_run:  # a plain folder may hold anything, but an LMS's is one assignment
            return not is_plain and share[name] < 1 / 2 < share[main]
        senders = {attempt.sender.key for attempt in found[name]}
        if is_plain and share[name] >= 1 / 3 and len(senders) > 2 and not senders & past.senders[name]:
            return False  # another section, with several exercises
        # A plain folder may gather several weeks, but then nearly everyone has each of them.
        return share[main] >= 1 / 3 and not (is_plain and min(share[name], share[main]) > 1 / 2)

    return main, set(filter(is_stray, found))


def _lms_assignment(attempt: Attempt) -> str | None:
    is_collected = attempt.sender.lms == "nbgrader"
    return Path(attempt.download).name if is_collected else lms_assignment(attempt.origin, attempt.sender)


def _arrival(attempt: Attempt) -> tuple[str, str, str, int]:
    return attempt.source, attempt.origin, attempt.content, attempt.senders


def _folders(attempts: Iterable[Attempt]) -> set[str]:
    return {place for one in attempts if one.sender.lms == "plain" for place in (one.download, one.source)}


def _labels(attempt: Attempt) -> set[str]:
    return {attempt.sender.key, *identities(attempt.sender)}


def _file(attempt: Attempt) -> tuple[str, ...]:
    """An LMS's names differ from one assignment to the next. Plain ones do not."""
    folder = attempt.source if attempt.sender.lms == "plain" else ""
    return attempt.exercise, attempt.origin, attempt.content, folder
