"""Every query on the gradebook's file. migrations.py lays out the tables."""

from grader.gradebook.storage.database import FILENAME, FORMAT, no_gradebook
from grader.gradebook.storage.history import HistoryQueries
from grader.gradebook.storage.people import PeopleQueries
from grader.gradebook.storage.published import PublishedQueries, StoredRow
from grader.gradebook.storage.work import WorkQueries

__all__ = ["FILENAME", "FORMAT", "Storage", "StoredRow", "no_gradebook"]


class Storage(HistoryQueries, WorkQueries, PeopleQueries, PublishedQueries):
    pass
