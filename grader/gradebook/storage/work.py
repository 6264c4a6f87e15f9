"""Hand-ins, their files and the files' results."""

from collections.abc import Iterable, Sequence
from functools import lru_cache

from msgspec import json
from msgspec.structs import replace

from grader.gradebook.records import Attempt, Upload
from grader.gradebook.storage.database import OF_STUDENT, Database
from grader.intake.records import Unplaced
from grader.results import Result

_ATTEMPT = json.Decoder(Attempt)
_result = lru_cache(maxsize=64)(json.Decoder(Result).decode)  # most right answers have equal results


class WorkQueries(Database):
    def add_handins(self, change: int, attempts: Sequence[Attempt]) -> None:
        self._execute_many(
            "INSERT INTO handins (change, account, exercise, origin, record) VALUES (?, ?, ?, ?, ?)",
            ((change, one.sender.key, one.exercise, one.origin, json.encode(one)) for one in attempts),
        )

    def withdraw(self, change: int, attempts: Iterable[Attempt]) -> None:
        for attempt in attempts:
            insert = "INSERT OR IGNORE INTO withdrawals (handin, change) VALUES (?, ?)"
            self._execute(insert, [attempt.id, change])
            self.make_stale("", attempt.exercise)

    def handins(self, student: str | None = None, exercise: str | None = None) -> list[Attempt]:
        """Earliest first, without those that were taken back."""
        rows = self._execute(
            f"""SELECT id, change, record FROM live_handins WHERE {OF_STUDENT if student else "1"}
            {"AND exercise = :exercise" if exercise else ""} ORDER BY id""",
            {"student": student, "exercise": exercise},
        )
        return [replace(_ATTEMPT.decode(record), id=number, run=run) for number, run, record in rows]

    def senders(self, exercise: str) -> set[str]:
        """The students who have work for the exercise that has not been moved away."""
        rows = self._execute(
            """SELECT student FROM live_handins JOIN accounts USING (account)
            WHERE exercise = ? AND coalesce((
                SELECT CAST(value AS TEXT) = 'null' FROM decisions AS move
                WHERE move.account = live_handins.account AND move.exercise = live_handins.exercise
                AND field = 'moved' AND item = json_extract(CAST(live_handins.record AS TEXT), '$.digest')
                AND move.change NOT IN undone ORDER BY move.id DESC
            ), 1)""",
            [exercise],
        )
        return {student for (student,) in rows}

    def add_unplaced(self, change: int, items: Iterable[Unplaced]) -> None:
        insert = "INSERT INTO unplaced (change, origin, record) VALUES (?, ?, ?)"
        self._execute_many(insert, ((change, item.origin, json.encode(item)) for item in items))

    def unplaced_in(self, change: int) -> list[Unplaced]:
        rows = self._execute("SELECT record FROM unplaced WHERE change = ? ORDER BY rowid", [change])
        return [json.decode(record, type=Unplaced) for (record,) in rows]

    def unplaced(self) -> list[Unplaced]:
        """What the latest run on each input left over, unless a later run placed it."""
        rows = self._execute(
            """SELECT DISTINCT record FROM unplaced WHERE change IN (
                SELECT max(id) FROM changes WHERE source IS NOT NULL AND id NOT IN undone GROUP BY source
            ) AND NOT EXISTS (
                SELECT 1 FROM live_handins AS later
                WHERE later.origin = unplaced.origin AND later.change > unplaced.change
            ) ORDER BY origin"""
        )
        return [json.decode(record, type=Unplaced) for (record,) in rows]

    def add_upload(self, digest: str, upload: Upload) -> None:
        insert = "INSERT OR IGNORE INTO uploads (digest, filename, content) VALUES (?, ?, ?)"
        if self._execute(insert, [digest, upload.filename, upload.content]).rowcount:
            rows = ((digest, name, content) for name, content in upload.helpers.items())
            self._execute_many("INSERT INTO helpers (digest, name, content) VALUES (?, ?, ?)", rows)

    def upload(self, digest: str) -> Upload:
        query = "SELECT filename, content FROM uploads WHERE digest = ?"
        filename, content = self._execute(query, [digest]).fetchone()
        helpers = self._execute("SELECT name, content FROM helpers WHERE digest = ? ORDER BY name", [digest])
        return Upload(filename, content, dict(helpers))

    def save_result(self, digest: str, version: str, result: Result, retry: bool) -> None:
        self._execute(
            "REPLACE INTO results (digest, exercise, version, retry, record) VALUES (?, ?, ?, ?, ?)",
            [digest, result.exercise, version, retry, json.encode(result)],
        )
        self.make_stale("", result.exercise)

    def graded_after(self, result: int, exercise: str, version: str) -> set[str]:
        query = "SELECT digest FROM results WHERE rowid > ? AND exercise = ? AND version = ?"
        return {digest for (digest,) in self._execute(query, [result, exercise, version])}

    def result(self, digest: str, exercise: str, version: str) -> Result | None:
        query = "SELECT record FROM results WHERE digest = ? AND exercise = ? AND version = ?"
        row = self._execute(query, [digest, exercise, version]).fetchone()
        return _result(row[0]) if row else None

    def has_result(self, digest: str, exercise: str, version: str, *, lasting: bool) -> bool:
        query = (
            "SELECT 1 FROM results WHERE digest = ? AND exercise = ? AND version = ? AND NOT (retry AND ?)"
        )
        return self._execute(query, [digest, exercise, version, lasting]).fetchone() is not None
