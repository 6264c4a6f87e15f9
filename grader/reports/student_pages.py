"""Writes the students' reports and code pages that are out of date. Each appears whole or not at all."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, closing, nullcontext
from functools import lru_cache, partial
from itertools import chain, islice
from pathlib import Path

from msgspec import Struct, msgpack

from grader.errors import GraderFault
from grader.gradebook import Gradebook, Mark
from grader.gradebook.records import Person, Upload, digest_of
from grader.reports.class_page import code_of, student_code_page
from grader.reports.listings import lexer
from grader.reports.overview import code_page, section_of
from grader.reports.student import Section, student_report
from grader.templating import environment
from grader.workers import run_on_workers

DRAFTS = ".drafts"
TEMPLATE_FAMILIES = ("class", "figure", "report", "steps", "style")
WORTH_A_PROCESS = 40  # pages
AT_A_TIME = 16  # pages for one worker
_section = lru_cache(maxsize=256)(msgpack.Decoder(Section).decode)


class Page(Struct, frozen=True):
    """All that it is made from."""

    path: str
    stamp: str
    name: str


class ReportPage(Page, frozen=True):
    sections: list[bytes]  # as MessagePack, since pickling them takes longer than writing the page

    def html(self) -> str:
        return student_report(self.name, [_section(one) for one in self.sections])


class CodePage(Page, frozen=True):
    uploads: list[tuple[str, str, Upload, str]]  # exercise, origin, files, and what is wrong with them

    def html(self) -> str:
        return student_code_page(self.name, [code_of(*upload) for upload in self.uploads])


StudentPage = ReportPage | CodePage


def stale_pages_of(
    book: Gradebook, person: Person, marks: Sequence[Mark], look: str
) -> Iterator[StudentPage]:
    """The stamp is in the page itself, so no record of it can disagree with the page after a kill."""
    name, path = person.student.name, person.report
    sections = [msgpack.encode(section_of(mark)) for mark in marks]
    if not ends_with(book.folder, path, stamp := stamp_of([look, name, sections])):
        yield ReportPage(path, stamp, name, sections)
    counted = (mark.counted for mark in marks if mark.counted)
    files = [(one.exercise, one.origin, one.digest, one.problem[1] if one.problem else "") for one in counted]
    if not ends_with(book.folder, code_page(path), stamp := stamp_of([look, name, files])):
        uploads = [(exercise, origin, book.upload(digest), why) for exercise, origin, digest, why in files]
        yield CodePage(code_page(path), stamp, name, uploads)


def remove_pages(out: Path, report: str) -> None:
    for page in (report, code_page(report)):
        (out / page).unlink(missing_ok=True)


def warm_up() -> None:
    """Compiling the templates and the highlighter takes as long as writing a hundred reports."""
    for name in environment().list_templates(filter_func=lambda name: name.startswith(TEMPLATE_FAMILIES)):
        environment().get_template(name)
    lexer()


def write_pages(out: Path, stale: Iterator[StudentPage], workers: int) -> None:
    first = list(islice(stale, WORTH_A_PROCESS))
    pages = chain(first, stale)
    if workers == 1 or len(first) < WORTH_A_PROCESS:
        _write_each(out, pages)
        return
    warm_up()  # once, for every worker to inherit
    batches = iter(lambda: list(islice(pages, AT_A_TIME)), [])
    with closing(run_on_workers(partial(_writing, out), batches, workers)) as finished:
        if not all(written for _, written in finished):
            raise GraderFault("The reports could not be written. The grades are saved: run again.")


def _writing(out: Path) -> AbstractContextManager[Callable[[Iterable[StudentPage]], bool]]:
    return nullcontext(partial(_write_each, out))


def _write_each(out: Path, pages: Iterable[StudentPage]) -> bool:
    for page in pages:
        write_whole(out, page.path, (page.html() + page.stamp).encode(errors="replace"))
    return True


def write_whole(out: Path, name: str, content: bytes) -> None:
    draft, path = os.path.join(out, DRAFTS, str(os.getpid())), os.path.join(out, name)
    try:
        with open(draft, "wb") as file:
            file.write(content)
        os.replace(draft, path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, path) from error


def stamp_of(inputs: object) -> str:
    return f"<!-- {digest_of([msgpack.encode(inputs)])[:20]} -->\n"


def ends_with(out: Path, name: str, stamp: str) -> bool:
    try:
        with open(os.path.join(out, name), "rb", buffering=0) as page:
            page.seek(-len(stamp), os.SEEK_END)
            return page.read() == stamp.encode()
    except OSError:
        return False
