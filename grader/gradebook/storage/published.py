"""What the output folder shows, so that only what has changed is made again."""

from collections.abc import Iterable, Mapping

from grader.gradebook.storage.database import Database

# The student, exercise, position and record, then the row as CSV (in two parts) and as HTML.
StoredRow = tuple[str, str, str, bytes, bytes, bytes, bytes]


class PublishedQueries(Database):
    def touched(self, since: int) -> list[tuple[int, str, str]]:
        """The students and exercises whose marks may have changed, each with a number that only grows."""
        return self._execute(
            "SELECT id, student, exercise FROM stale WHERE id > ? ORDER BY id", [since]
        ).fetchall()

    def rows(self, exercise: str, student: str | None = None) -> dict[str, bytes]:
        where = "exercise = :exercise" + ("" if student is None else " AND student = :student")
        query = f"SELECT student, record FROM rows WHERE {where} ORDER BY position"
        return dict(self._execute(query, {"exercise": exercise, "student": student}))

    def save_rows(self, rows: Iterable[StoredRow]) -> None:
        columns = "student, exercise, position, record, cells, task_cells, html"
        self._execute_many(f"REPLACE INTO rows ({columns}) VALUES (?, ?, ?, ?, ?, ?, ?)", rows)

    def drop_row(self, exercise: str, student: str) -> None:
        self._execute("DELETE FROM rows WHERE exercise = ? AND student = ?", [exercise, student])

    def clear_rows(self) -> None:
        self._execute("DELETE FROM rows")

    def lines(self) -> list[tuple[str, bytes, bytes, bytes]]:
        query = "SELECT exercise, cells, task_cells, html FROM rows ORDER BY position, exercise"
        return self._execute(query).fetchall()

    def revision(self, name: str) -> bytes | None:
        row = self._execute("SELECT cells FROM revisions WHERE name = ?", [name]).fetchone()
        return row[0] if row else None

    def save_revisions(self, revisions: Mapping[str, bytes]) -> None:
        self._execute_many("INSERT OR IGNORE INTO revisions (name, cells) VALUES (?, ?)", revisions.items())

    def announced(self, exercise: str) -> dict[str, float | None]:
        return dict(self._execute("SELECT student, score FROM announced WHERE exercise = ?", [exercise]))

    def announce(self, scores: Iterable[tuple[str, str, float | None]]) -> None:
        self._execute_many("REPLACE INTO announced (student, exercise, score) VALUES (?, ?, ?)", scores)

    def memo(self, name: str) -> bytes | None:
        row = self._execute("SELECT value FROM memos WHERE name = ?", [name]).fetchone()
        return row[0] if row else None

    def save_memo(self, name: str, value: bytes) -> None:
        self._execute("REPLACE INTO memos (name, value) VALUES (?, ?)", [name, value])
