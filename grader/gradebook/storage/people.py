"""Who is who. It is worked out from the history, and saved whole."""

from collections.abc import Mapping, Sequence

from msgspec import json
from msgspec.structs import replace

from grader.gradebook.page_names import folded, page_names
from grader.gradebook.records import Person
from grader.gradebook.storage.database import Database
from grader.intake.records import Student

_STUDENT = json.Decoder(Student)


class PeopleQueries(Database):
    def people(self, student: str | None = None) -> list[Person]:
        rows = self._execute(
            f"""SELECT record, account, listed, page FROM students JOIN pages USING (student)
            {"WHERE student = :student" if student is not None else ""} ORDER BY folded_page""",
            {"student": student},
        )
        return [
            Person(_STUDENT.decode(record), key, bool(listed), page) for record, key, listed, page in rows
        ]

    def accounts(self) -> list[tuple[str, str, Student]]:
        """Each account, the key of the student it belongs to, and how it was last named."""
        rows = self._execute("SELECT account, student, record FROM accounts WHERE student != ''")
        return [(account, key, _STUDENT.decode(record)) for account, key, record in rows]

    def owner(self, account: str) -> str | None:
        row = self._execute("SELECT student FROM accounts WHERE account = ?", [account]).fetchone()
        return row[0] if row else None

    def decided_accounts(self) -> dict[str, Student]:
        """Those that a decision names, even an undone one, which may be restored."""
        rows = self._execute(
            """SELECT account, record FROM accounts WHERE account IN (
                SELECT account FROM decisions WHERE field != 'link' OR change NOT IN undone
                UNION SELECT item FROM decisions WHERE field = 'link' AND change NOT IN undone
            ) ORDER BY rowid"""
        )
        return {account: _STUDENT.decode(record) for account, record in rows}

    def has_unsorted_accounts(self) -> bool:
        """True after a migration, which leaves it to today's code to say who is who."""
        return self._execute("SELECT 1 FROM accounts WHERE student IS NULL").fetchone() is not None

    def save_people(self, people: Sequence[Person], accounts: Mapping[str, tuple[str, Student]]) -> None:
        before = {person.student.key: replace(person, page="") for person in self.people()}
        owners = dict(self._execute("SELECT account, student FROM accounts"))
        changed = {person.student.key for person in people if before.pop(person.student.key, None) != person}
        for account, (key, _) in accounts.items():
            if owners.get(account) != key:
                changed |= {key, owners.get(account) or key}
        # An account that nothing uses any more is kept, with no owner, for a change that is restored.
        self._execute("UPDATE accounts SET student = ''")
        self._execute_many(
            """INSERT INTO accounts (account, student, record) VALUES (?, ?, ?)
            ON CONFLICT DO UPDATE SET student = excluded.student, record = excluded.record""",
            ((account, key, json.encode(record)) for account, (key, record) in accounts.items()),
        )
        self._execute("DELETE FROM students")
        self._execute_many(
            "INSERT INTO students (student, account, listed, record) VALUES (?, ?, ?, ?)",
            ((one.student.key, one.account, one.listed, json.encode(one.student)) for one in people),
        )
        paged = self.pages()
        for person in people:
            if person.student.key not in paged:
                self._give_page(person.student)
        stale = ((key,) for key in changed | before.keys())
        self._execute_many("REPLACE INTO stale (student, exercise) VALUES (?, '')", stale)

    def pages(self) -> dict[str, str]:
        return dict(self._execute("SELECT student, page FROM pages"))

    def _give_page(self, student: Student) -> None:
        insert = "INSERT OR IGNORE INTO pages (student, page, folded_page) VALUES (?, ?, ?)"
        for page in page_names(student):
            if self._execute(insert, [student.key, page, folded(page)]).rowcount:
                return
