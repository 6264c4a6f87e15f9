"""The steps to today's format. Step N leads to format N, and the first also starts from an empty file.

A step uses plain data and none of the package's records, so that it still works when those change.
"""

import hashlib
import json
import sqlite3
from collections.abc import Callable, Iterable
from datetime import UTC, datetime
from typing import Any

from msgspec import msgpack

_TABLES_2 = """
-- The history. Nothing in it is changed or deleted: a change is undone by another that targets it.
CREATE TABLE changes (
    id INTEGER PRIMARY KEY, time TEXT NOT NULL, author TEXT NOT NULL, summary TEXT NOT NULL,
    source TEXT, target INTEGER
);
CREATE INDEX changes_by_target ON changes (target) WHERE target IS NOT NULL;
CREATE VIEW undone AS
    SELECT target AS change FROM changes WHERE target IS NOT NULL GROUP BY target HAVING count(*) % 2;
CREATE TABLE decisions (
    id INTEGER PRIMARY KEY, change INTEGER NOT NULL, account TEXT NOT NULL, exercise TEXT NOT NULL,
    field TEXT NOT NULL, item TEXT NOT NULL, value BLOB NOT NULL
);
CREATE INDEX decisions_by_subject ON decisions (account, exercise);
CREATE INDEX decisions_by_change ON decisions (change);
CREATE TABLE handins (
    id INTEGER PRIMARY KEY, change INTEGER NOT NULL, account TEXT NOT NULL, exercise TEXT NOT NULL,
    origin TEXT NOT NULL, record BLOB NOT NULL
);
CREATE INDEX handins_by_subject ON handins (account, exercise);
CREATE INDEX handins_by_origin ON handins (origin);
CREATE INDEX handins_by_change ON handins (change);
CREATE TABLE withdrawals (handin INTEGER NOT NULL, change INTEGER NOT NULL, PRIMARY KEY (handin, change));
CREATE VIEW live_handins AS SELECT * FROM handins WHERE change NOT IN undone AND NOT EXISTS (
    SELECT 1 FROM withdrawals WHERE handin = handins.id AND withdrawals.change NOT IN undone
);
CREATE TABLE unplaced (change INTEGER NOT NULL, origin TEXT NOT NULL, record BLOB NOT NULL);

-- Files and their results, by digest.
CREATE TABLE uploads (digest TEXT PRIMARY KEY, filename TEXT NOT NULL, content BLOB NOT NULL);
CREATE TABLE helpers (digest TEXT, name TEXT, content BLOB NOT NULL, PRIMARY KEY (digest, name));
CREATE TABLE results (
    digest TEXT, exercise TEXT, version TEXT, retry INTEGER NOT NULL, record BLOB NOT NULL,
    PRIMARY KEY (digest, exercise, version)
);

-- Who is who, worked out from the history. A key keeps the page that it was first given.
CREATE TABLE accounts (account TEXT PRIMARY KEY, student TEXT, record BLOB NOT NULL);
CREATE INDEX accounts_by_student ON accounts (student);
CREATE TABLE students (
    student TEXT PRIMARY KEY, account TEXT NOT NULL, listed INTEGER NOT NULL, record BLOB NOT NULL
);
CREATE TABLE pages (student TEXT PRIMARY KEY, page TEXT NOT NULL, folded_page TEXT NOT NULL UNIQUE);

-- What the output folder shows, and which of it is out of date. '' stands for every student or exercise.
CREATE TABLE stale (
    id INTEGER PRIMARY KEY AUTOINCREMENT, student TEXT NOT NULL, exercise TEXT NOT NULL,
    UNIQUE (student, exercise)
);
CREATE TABLE announced (student TEXT, exercise TEXT, score REAL, PRIMARY KEY (exercise, student));
CREATE TABLE revisions (name TEXT PRIMARY KEY, cells BLOB NOT NULL);
CREATE TABLE rows (
    student TEXT, exercise TEXT, position TEXT NOT NULL, record BLOB NOT NULL,
    cells BLOB NOT NULL, task_cells BLOB NOT NULL, html BLOB NOT NULL, PRIMARY KEY (exercise, student)
);
CREATE INDEX rows_in_order ON rows (position, exercise);
CREATE TABLE memos (name TEXT PRIMARY KEY, value BLOB NOT NULL);
"""
# Format 1 did not name its course, but these suite versions can only be the bundled one's.
_BUNDLED_IN_1 = """f6d1a57e571ccd43 0798c27f4e01ff11 0e038825197f73f1 35d6529b3c6e0968 df329d0db2349342
4e050b2d491b1102 3925a3972f357379 4f765b8583f83d49 0ca78dd9fd6a86fd 3379749c0fee0870 4f23e701898732d0
5a96336ec2116a56"""


def _keep_a_history(database: sqlite3.Connection) -> None:
    old = [name for (name,) in database.execute("SELECT name FROM sqlite_master WHERE type = 'table'")]
    for table in old:
        database.execute(f"ALTER TABLE {table} RENAME TO old_{table}")
    _run(database, _TABLES_2)
    for table in ("changes", "decisions", "handins", "withdrawals"):
        for verb in ("UPDATE", "DELETE"):
            database.execute(
                f"CREATE TRIGGER no_{verb}_{table} BEFORE {verb} ON {table} "
                "BEGIN SELECT raise(ABORT, 'the history can only be added to'); END"
            )
    if old and database.execute("SELECT 1 FROM old_attempts UNION SELECT 1 FROM old_unplaced").fetchone():
        _FromFormat1(database).convert()
    for table in old:
        database.execute(f"DROP TABLE old_{table}")


STEPS: dict[int, Callable[[sqlite3.Connection], None]] = {2: _keep_a_history}


class _FromFormat1:
    def __init__(self, database: sqlite3.Connection) -> None:
        self.execute = database.execute
        self.uploads: dict[str, dict[str, Any]] = {}  # by old digest: the new digests, and any problem

    def convert(self) -> None:
        self._uploads()
        self._results()
        self.execute("INSERT INTO accounts (account, record) SELECT student, record FROM old_students")
        pages, scores = "student, page, folded_page", "student, exercise, score"
        self.execute(f"INSERT INTO pages ({pages}) SELECT {pages} FROM old_students")
        self.execute(f"INSERT INTO announced ({scores}) SELECT {scores} FROM old_published")
        # The tests come first and by themselves, so that undoing what follows leaves marks to show.
        maxima = self._assignments(self._change("Carried over the exercises and settings"))
        self._attempts()
        for student, exercise, record in self.execute(
            "SELECT student, exercise, record FROM old_adjustments"
        ).fetchall():
            self._adjustment(student, exercise, json.loads(record), maxima[exercise])

    def _uploads(self) -> None:
        for old, record in self.execute("SELECT digest, record FROM old_uploads"):
            upload = msgpack.decode(record)
            helpers = sorted(upload["helpers"].items())
            parts = (part for name, data in helpers for part in (name.encode(), data))
            content = _digest([upload["content"], *parts])
            digest = _digest([upload["filename"].encode(), content.encode()])
            self.uploads[old] = {"digest": digest, "content": content, "problem": upload["problem"]}
            self.execute(
                "INSERT OR IGNORE INTO uploads (digest, filename, content) VALUES (?, ?, ?)",
                [digest, upload["filename"], upload["content"]],
            )
            for name, data in helpers:
                insert = "INSERT OR IGNORE INTO helpers (digest, name, content) VALUES (?, ?, ?)"
                self.execute(insert, [digest, name, data])

    def _results(self) -> None:
        query = "SELECT digest, exercise, version, is_fault, record FROM old_results"
        for old, exercise, version, is_fault, record in self.execute(query):
            if not self.uploads[old]["problem"]:  # that belongs to the hand-in now
                self.execute(
                    "REPLACE INTO results (digest, exercise, version, retry, record) VALUES (?, ?, ?, ?, ?)",
                    [self.uploads[old]["digest"], exercise, version, is_fault, _json(_result(record))],
                )

    def _assignments(self, change: int) -> dict[str, float]:
        for name, record in self.execute("SELECT name, record FROM old_settings").fetchall():
            self._decide(change, "", "", name, json.loads(record))
        maxima = {}
        for exercise, record in self.execute("SELECT exercise, record FROM old_assignments").fetchall():
            fields = json.loads(record)
            blank, version = _result(_json(fields.pop("blank"))), fields.pop("version")
            course = "" if version in _BUNDLED_IN_1.split() else None
            tests = {"blank": blank, "version": version, "course": course}
            for field, value in {"tests": tests, "graded": tests, "credit": "strict", **fields}.items():
                self._decide(change, "", exercise, field, value)
            maxima[exercise] = round(sum(task["max_score"] for task in blank["tasks"]), 6)
        return maxima

    def _attempts(self) -> None:
        runs: dict[tuple[int, str], int] = {}
        for row in self.execute(
            """SELECT run, source, student, record, exercise, origin, digest, position, submitted,
            marked_late, replaced FROM old_attempts JOIN old_students USING (student)
            ORDER BY run, position, origin"""
        ).fetchall():
            run, source, student, sender, exercise, origin, old, order, submitted, late, replaced = row
            if (run, source) not in runs:
                runs[run, source] = self._change(f"Carried over the hand-ins of run {run}", source)
            record = self.uploads[old] | {
                "sender": json.loads(sender),
                "exercise": exercise,
                "origin": origin,
                "order": order,
                "source": source,
                "submitted": submitted,
                "marked_late": bool(late),
                "filing": "replaced" if replaced else "placed",
            }
            self.execute(
                "INSERT INTO handins (change, account, exercise, origin, record) VALUES (?, ?, ?, ?, ?)",
                [runs[run, source], student, exercise, origin, _json(record)],
            )
        for (source,) in self.execute("SELECT DISTINCT source FROM old_unplaced").fetchall():
            self.execute(
                """INSERT INTO unplaced (change, origin, record)
                SELECT ?, origin, record FROM old_unplaced WHERE source = ?""",
                [self._change("Carried over the files that were not placed", source), source],
            )

    def _adjustment(self, student: str, exercise: str, old: dict[str, Any], maximum: float) -> None:
        seen = sorted({self.uploads[digest]["content"] for digest in old.get("seen", ())})
        score, comment, extension, days = map(old.get, ("score", "comment", "extension", "days_late"))
        fields = {
            "override": None if score is None else {"points": score, "out_of": maximum, "seen": seen},
            "comment": {"text": comment, "seen": seen} if comment else None,
            "extension": extension,
            # An extension did not lift these days, and the mark must not move.
            "days_late": None if days is None else {"days": days, "since": extension},
        }
        change = self._change("Carried over an adjustment")
        for field, value in fields.items():
            if value is not None:
                self._decide(change, student, exercise, field, value)

    def _change(self, summary: str, source: str | None = None) -> int:
        insert = "INSERT INTO changes (time, author, summary, source) VALUES (?, 'upgrade', ?, ?)"
        now = datetime.now(UTC).isoformat(timespec="seconds")
        return self.execute(insert, [now, summary, source]).lastrowid or 0

    def _decide(self, change: int, account: str, exercise: str, field: str, value: object) -> None:
        self.execute(
            """INSERT INTO decisions (change, account, exercise, field, item, value)
            VALUES (?, ?, ?, ?, '', ?)""",
            [change, account, exercise, field, _json(value)],
        )


def _result(record: bytes) -> dict[str, Any]:
    result: dict[str, Any] = json.loads(record)
    result["status"] = result.pop("standing")
    return result


def _json(value: object) -> bytes:
    return json.dumps(value).encode()


def _digest(parts: Iterable[bytes]) -> str:
    return hashlib.sha256(b"".join(hashlib.sha256(part).digest() for part in parts)).hexdigest()[:32]


def _run(database: sqlite3.Connection, script: str) -> None:
    """`executescript` would commit the transaction."""
    for statement in script.split(";\n"):
        database.execute(statement)
