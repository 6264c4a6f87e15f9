"""Opens the SQLite file, and brings its format up to date."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Self

from grader.errors import UserError
from grader.gradebook.storage import migrations

FILENAME = "gradebook.sqlite"
FORMAT = max(migrations.STEPS)
OF_STUDENT = "account IN (SELECT account FROM accounts WHERE student = :student)"


def no_gradebook(folder: Path) -> UserError:
    return UserError(
        f"There is no gradebook in {folder}. Run `grader grade` first, or name its --out folder."
    )


class Database:
    def __init__(self, path: Path, connection: sqlite3.Connection) -> None:
        self._path = path
        self._connection = connection
        self._execute, self._execute_many = connection.execute, connection.executemany

    @classmethod
    @contextmanager
    def open(cls, folder: Path) -> Iterator[Self]:
        path = folder / FILENAME
        try:
            with closing(sqlite3.connect(path, timeout=60, isolation_level=None)) as connection:
                # With a write-ahead log, a commit survives a killed process without waiting for the disk.
                connection.execute("PRAGMA synchronous = NORMAL")
                yield cls(path, connection)
        except sqlite3.DatabaseError as error:
            raise UserError(f"{path}: {error}. Nothing that was saved earlier has been changed.") from error

    @contextmanager
    def transaction(self, *, write: bool = True) -> Iterator[None]:
        """All or nothing. A reader sees one moment, even while others write."""
        if self._connection.in_transaction:
            yield
            return
        self._execute("BEGIN IMMEDIATE" if write else "BEGIN")
        with self._connection:
            yield

    def roll_back(self) -> None:
        self._connection.rollback()

    def make_stale(self, account: str, exercise: str) -> None:
        """Notes that marks may have changed. An empty account or exercise stands for all."""
        self._execute(
            """REPLACE INTO stale (student, exercise) SELECT '', :exercise WHERE :account = '' UNION ALL
            SELECT student, :exercise FROM accounts WHERE account = :account AND student IS NOT NULL""",
            {"account": account, "exercise": exercise},
        )

    def format(self) -> int:
        version, tables = self._execute(
            "SELECT user_version, (SELECT count(*) FROM sqlite_master) FROM pragma_user_version"
        ).fetchone()
        if version > FORMAT:
            raise UserError(
                f"{self._path} has schema version {version}, and this grader reads up to {FORMAT}. "
                "Use the newer grader that wrote it."
            )
        if tables and version < 1:
            raise UserError(f"{self._path} is not a gradebook. Use another --out folder.")
        return int(version)

    def migrate(self) -> None:
        """The caller keeps other migrations and runs away."""
        start = self.format()
        if start == 0:
            self._execute("PRAGMA journal_mode = WAL")
            with self.transaction():  # a half-made file would pass for an old gradebook
                for number in migrations.STEPS:
                    self._step(number)
            return
        for number in range(start + 1, FORMAT + 1):
            self._back_up(self._path.with_name(f"gradebook-format-{number - 1}.sqlite"))
            with self.transaction():
                self._step(number)

    def _step(self, number: int) -> None:
        migrations.STEPS[number](self._connection)
        self._execute(f"PRAGMA user_version = {number}")

    def _back_up(self, path: Path) -> None:
        draft = path.with_suffix(".partial")
        draft.unlink(missing_ok=True)
        with closing(sqlite3.connect(draft)) as copy:
            self._connection.backup(copy)
        draft.replace(path)
