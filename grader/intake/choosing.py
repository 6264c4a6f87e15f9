"""Chooses, among one attempt's files, the one to grade and the helpers that go with it."""

from collections.abc import Sequence

from grader.course import Exercise
from grader.course.notebooks.exercise import NotebookExercise
from grader.intake.recognition import CLOSE, named_in, resemblance
from grader.intake.records import Handin, SentFiles
from grader.intake.sent_files import SentFile
from grader.results import SubmissionStatus
from grader.source.outline import is_untouched
from grader.source.reading import Ungradable, read_submission


def answers_among(uploads: Sequence[SentFile]) -> list[SentFile]:
    """The files that answer an exercise, rather than serve a file that does."""
    with_tasks = [upload for upload in uploads if upload.exercises]
    if len(with_tasks) < 2:
        return with_tasks
    serving = {_servant(a, b) for a in with_tasks for b in with_tasks if a.imports(b)}
    return [upload for upload in with_tasks if upload not in serving] or with_tasks


def _servant(importer: SentFile, imported: SentFile) -> SentFile | None:
    assert importer.outline is not None
    own_tasks = {name for exercise in importer.exercises for name in exercise.answer_names}
    their_tasks = {name for exercise in imported.exercises for name in exercise.answer_names}
    if not own_tasks & importer.outline.defined and own_tasks & importer.bound <= imported.bound:
        return importer  # it only tries the answers out, as a test file does
    is_other_answer = not any(exercise in importer.exercises for exercise in imported.exercises) and (
        their_tasks <= imported.bound or named_in(imported.label, imported.exercises)
    )
    return None if is_other_answer else imported


def hand_in(
    attempt: SentFiles, exercise: Exercise, rivals: Sequence[SentFile], helpers: Sequence[SentFile]
) -> Handin:
    """Takes the one plausible file among `rivals`, or flags them all."""
    if len(rivals) > 1:
        rivals = _plausible(rivals, exercise)
    chosen, problem = rivals[0], problem_with(rivals[0])
    if len(rivals) > 1:
        names = ", ".join(sorted(upload.label for upload in rivals))
        problem = (
            SubmissionStatus.NEEDS_REVIEW,
            f"Several files could be the answer, and their code differs: {names}.",
        )
    return Handin(
        sent=attempt,
        exercise=exercise.id,
        origin=chosen.origin,
        filename=chosen.name.rpartition("/")[2],
        content=chosen.content,
        helpers={} if problem else _beside(chosen, helpers),
        problem=problem,
    )


def _plausible(rivals: Sequence[SentFile], exercise: Exercise) -> list[SentFile]:
    """Without copies, and without the untouched lesson."""
    rivals = [upload for upload in rivals if upload.named_as_code] or rivals
    # A notebook comes before its export, because the report can then name cells.
    by_code = {one.outline.code if one.outline else (): one for one in sorted(rivals, key=_is_notebook)}
    differing = list(by_code.values())
    begun = [one for one in differing if not (one.outline and is_untouched(one.outline, exercise))]
    begun = begun or differing[:1]
    return _without_other_notebooks(begun, exercise) if isinstance(exercise, NotebookExercise) else begun


def _without_other_notebooks(rivals: Sequence[SentFile], exercise: Exercise) -> list[SentFile]:
    """An assignment may have several notebooks, which share a few names."""
    shares = {upload: resemblance(upload.outline, exercise) if upload.outline else 0 for upload in rivals}
    close = (upload for upload in rivals if shares[upload] >= CLOSE * max(shares.values()))
    return list(dict.fromkeys([*close, *(upload for upload in rivals if named_in(upload.name, [exercise]))]))


def problem_with(upload: SentFile) -> tuple[SubmissionStatus, str] | None:
    """Why this file cannot be graded as an answer."""
    if upload.problem or upload.exercises or upload.named_as_code:
        return upload.problem
    try:
        read_submission(upload.name, upload.content)
    except Ungradable as error:
        if error.status is not SubmissionStatus.NEEDS_REVIEW:
            return error.status, error.message
    # A link, a text entry or another kind of archive may well lead to real work.
    return SubmissionStatus.NEEDS_REVIEW, f"{upload.name} is not a notebook, a Python file or a zip."


def _is_notebook(upload: SentFile) -> bool:
    return ".ipynb" in upload.name.lower()


def _beside(answer: SentFile, uploads: Sequence[SentFile]) -> dict[str, bytes]:
    """The other files by their path from the answer's folder. One from outside it is brought in."""
    files: dict[str, bytes] = {}
    others = [upload for upload in uploads if upload is not answer]
    depth = {upload: _shared_folders(answer, upload) for upload in others}
    others.sort(key=lambda upload: -depth[upload])
    for upload in others:
        inside = depth[upload] == len(answer.path) - 1
        files.setdefault(
            "/".join(upload.path[depth[upload] :] if inside else upload.path[-1:]), upload.content
        )
    for upload in others:
        if answer.imports(upload) and upload.name != "__init__.py" and _is_lone(upload, answer):
            files.setdefault(upload.original_name, upload.content)
    folders = {path[:index] for path in files for index, letter in enumerate(path) if letter == "/"}
    return {path: content for path, content in files.items() if path not in folders and path != answer.name}


def _is_lone(helper: SentFile, answer: SentFile) -> bool:
    """False for a module of a package that the answer imports, such as `lib/math.py`."""
    assert answer.outline is not None
    return len(helper.path) < 2 or helper.path[-2] not in answer.outline.modules


def _shared_folders(a: SentFile, b: SentFile) -> int:
    pairs = list(zip(a.path[:-1], b.path[:-1], strict=False))
    return next((index for index, (ours, theirs) in enumerate(pairs) if ours != theirs), len(pairs))
