"""Changes and their decisions. Rows are only ever added."""

from collections.abc import Sequence
from datetime import UTC, datetime

from msgspec import json
from msgspec.structs import astuple

from grader.gradebook.records import Change, Decision
from grader.gradebook.storage.database import OF_STUDENT, Database

_DECISION = "change, account, exercise, field, item, value"


class HistoryQueries(Database):
    def add_change(self, author: str, summary: str, source: str | None, target: int | None) -> int:
        now = datetime.now(UTC).isoformat(timespec="seconds")
        insert = "INSERT INTO changes (time, author, summary, source, target) VALUES (?, ?, ?, ?, ?)"
        return self._execute(insert, [now, author, summary, source, target]).lastrowid or 0

    def changes(self, about: int | None = None) -> list[Change]:
        """All of them, or one with those that took it back and restored it."""
        where = "" if about is None else "WHERE id = :about OR target = :about"
        return self._changes(f"{where} ORDER BY id", about=about)

    def changes_after(self, change: int, most: int = -1) -> list[Change]:
        return self._changes("WHERE id > :change ORDER BY id LIMIT :most", change=change, most=most)

    def latest_run_on(self, source: str) -> int | None:
        found = self._changes("WHERE source = :source AND id NOT IN undone ORDER BY id", source=source)
        return found[-1].id if found else None

    def latest_change_by(self, author: str) -> list[Change]:
        """The decision that still stands, if there is one."""
        return self._changes(
            """WHERE author = :author AND source IS NULL AND target IS NULL AND id NOT IN undone
            ORDER BY id DESC LIMIT 1""",
            author=author,
        )

    def last_change_to(self, student: str, exercise: str, fields: Sequence[str], item: str) -> Change | None:
        """It may be an undoing. Without a student, it is to the class's fields."""
        own = f"""SELECT change FROM decisions WHERE {OF_STUDENT if student else "account = ''"}
            AND exercise = :exercise AND item = :item AND field IN (SELECT value FROM json_each(:fields))"""
        found = self._changes(
            f"WHERE id IN ({own}) OR target IN ({own}) ORDER BY id",
            student=student,
            exercise=exercise,
            fields=json.encode(fields).decode(),
            item=item,
        )
        return found[-1] if found else None

    def is_superseded(self, change: int) -> bool:
        """Whether something that it decided has been decided again since."""
        query = """SELECT 1 FROM decisions AS own
            JOIN decisions AS later USING (account, exercise, field, item)
            WHERE own.change = ? AND later.change > own.change AND later.change NOT IN undone"""
        return self._execute(query, [change]).fetchone() is not None

    def _changes(self, clause: str, **values: object) -> list[Change]:
        query = f"SELECT id, time, author, summary, source, target, id IN undone FROM changes {clause}"
        return [Change(*row) for row in self._execute(query, values)]

    def latest(self) -> tuple[int, int]:
        """The numbers of the latest change and of the latest result."""
        query = "SELECT (SELECT max(id) FROM changes), (SELECT max(rowid) FROM results)"
        change, result = self._execute(query).fetchone()
        return change or 0, result or 0

    def add_decision(self, decision: Decision) -> None:
        self._execute(f"INSERT INTO decisions ({_DECISION}) VALUES (?, ?, ?, ?, ?, ?)", astuple(decision))
        self.make_stale(decision.account, decision.exercise)

    def decisions_of(self, change: int) -> list[Decision]:
        query = f"SELECT {_DECISION} FROM decisions WHERE change = ? ORDER BY id"
        return [Decision(*row) for row in self._execute(query, [change])]

    def decisions_about(self, student: str, *, undone_too: bool = False) -> list[Decision]:
        """Earliest first."""
        query = f"""SELECT {_DECISION} FROM decisions
            WHERE {OF_STUDENT} AND (:all OR change NOT IN undone) ORDER BY id"""
        return [Decision(*row) for row in self._execute(query, {"student": student, "all": undone_too})]

    def class_decisions(self) -> list[Decision]:
        """The latest for each exercise and field."""
        rows = self._execute(
            f"""SELECT {_DECISION} FROM decisions WHERE id IN (SELECT max(id) FROM decisions
                WHERE account = '' AND exercise != '' AND change NOT IN undone GROUP BY exercise, field, item)
            ORDER BY id"""
        )
        return [Decision(*row) for row in rows]

    def exercises_by_latest_run(self) -> list[str]:
        rows = self._execute(
            """SELECT exercise FROM decisions WHERE account = '' AND field = 'tests' AND change NOT IN undone
            GROUP BY exercise ORDER BY max(id) DESC"""
        )
        return [exercise for (exercise,) in rows]

    def setting(self, field: str) -> bytes:
        row = self._execute(
            """SELECT value FROM decisions WHERE account = '' AND exercise = '' AND field = ?
            AND change NOT IN undone ORDER BY id DESC""",
            [field],
        ).fetchone()
        return row[0] if row else b"null"

    def links(self) -> list[tuple[str, str]]:
        query = (
            "SELECT account, item FROM decisions WHERE field = 'link' AND change NOT IN undone ORDER BY id"
        )
        return self._execute(query).fetchall()

    def changes_about(self, student: str, exercise: str, groups: Sequence[str]) -> set[int]:
        rows = self._execute(
            f"""SELECT change FROM decisions WHERE (account = '' OR {OF_STUDENT})
                AND exercise IN ('', :exercise) AND field != 'roster'
                AND (field != 'groups' OR item IN (SELECT value FROM json_each(:groups)))
            UNION SELECT change FROM handins WHERE {OF_STUDENT} AND exercise = :exercise""",
            {"student": student, "exercise": exercise, "groups": json.encode(groups).decode()},
        )
        return {change for (change,) in rows}
