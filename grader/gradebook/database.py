"""The SQLite file: its tables, and who may write to it."""

import sqlite3
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from grader.errors import UserError
from grader.text import printable

FILENAME = "gradebook.sqlite"
SCHEMA_VERSION = 1
# Each `record` is one of the structs in records.py or results.py, as JSON. Uploads are MessagePack.
SCHEMA = f"""
BEGIN;
CREATE TABLE settings (name TEXT PRIMARY KEY, record BLOB NOT NULL);
CREATE TABLE assignments (exercise TEXT PRIMARY KEY, version TEXT NOT NULL, record BLOB NOT NULL);
CREATE TABLE students (
    student TEXT PRIMARY KEY, page TEXT NOT NULL, folded_page TEXT NOT NULL UNIQUE, record BLOB NOT NULL
);
CREATE TABLE uploads (digest TEXT PRIMARY KEY, record BLOB NOT NULL);
CREATE TABLE attempts (
    student TEXT, exercise TEXT, origin TEXT, digest TEXT,
    position INTEGER NOT NULL, run INTEGER NOT NULL, submitted TEXT, marked_late INTEGER NOT NULL,
    source TEXT NOT NULL, replaced INTEGER NOT NULL,
    PRIMARY KEY (student, exercise, origin, digest)
);
CREATE TABLE results (
    digest TEXT, exercise TEXT, version TEXT, is_fault INTEGER NOT NULL, record BLOB NOT NULL,
    PRIMARY KEY (digest, exercise, version)
);
CREATE TABLE adjustments (student TEXT, exercise TEXT, record BLOB NOT NULL, PRIMARY KEY (student, exercise));
CREATE TABLE unplaced (origin TEXT, source TEXT, record BLOB NOT NULL, PRIMARY KEY (origin, source));
CREATE TABLE published (student TEXT, exercise TEXT, score REAL, PRIMARY KEY (student, exercise));
PRAGMA user_version = {SCHEMA_VERSION};
COMMIT;
"""


@contextmanager
def connect(folder: Path) -> Iterator[sqlite3.Connection]:
    path = folder / FILENAME
    try:
        with closing(sqlite3.connect(path, timeout=60)) as database:
            # With a write-ahead log, a commit survives a killed process without waiting for the disk.
            database.execute("PRAGMA synchronous = NORMAL")
            yield database
    except sqlite3.DatabaseError as error:
        raise UserError(f"{path}: {error}. Nothing that was saved earlier has been changed.") from error


def create_tables(database: sqlite3.Connection) -> None:
    if _is_blank(database):
        database.execute("PRAGMA journal_mode = WAL")
        database.executescript(SCHEMA)


def check_version(database: sqlite3.Connection, folder: Path) -> None:
    if _is_blank(database):
        raise no_gradebook(folder)
    (version,) = database.execute("PRAGMA user_version").fetchone()
    if version != SCHEMA_VERSION:
        raise UserError(
            f"{folder / FILENAME} has schema version {version}, and this grader reads {SCHEMA_VERSION}. "
            "Use the grader that wrote it, or another --out folder."
        )


def no_gradebook(folder: Path) -> UserError:
    return UserError(
        f"There is no gradebook in {folder}. Run `grader grade` first, or name its --out folder."
    )


@contextmanager
def sole_writer(folder: Path) -> Iterator[None]:
    """Makes runs take turns, so that the pages and the database always come from the same one."""
    from filelock import FileLock, Timeout

    lock = FileLock(folder / ".lock")
    try:
        lock.acquire(blocking=False)
    except Timeout:
        print(printable(f"Waiting for another grader that is writing to {folder}."), file=sys.stderr)
        lock.acquire()
    try:
        yield
    finally:
        lock.release()


def _is_blank(database: sqlite3.Connection) -> bool:
    return database.execute("SELECT 1 FROM sqlite_master").fetchone() is None
