"""A ledger in a real git repository, with a regression and a row that was filed late."""

from git_repository import Repository
from row_factory import ENCODE, document, edited, values

from framegate.ledger.codec import row_from
from framegate.ledger.store import file_row

SUBJECTS = ["Start", "Tidy", "Unrelated", "Shrink the <b>file</b>", "Later"]
GOOD = {f"{ENCODE}/settings": {"crf": 20}}
BAD = {f"{ENCODE}/settings": {"crf": 34}} | values(edge_error=5.0)


def file_at(root, sha, day, edits, scenes=("logo",)):
    made = document(scenes, sha=sha, time=f"2030-01-{day:02}")
    return file_row(root, row_from(edited(made, edits)))


def back_filled(root):
    """The first commit's row ran last, and only it has the scene `intro`. Return the commits."""
    repository = Repository.create(root)
    commits = [repository.commit(subject) for subject in SUBJECTS]
    file_at(root, commits[1], 1, GOOD)
    file_at(root, commits[3], 2, BAD)
    file_at(root, commits[0], 3, GOOD, ["logo", "intro"])
    return commits
