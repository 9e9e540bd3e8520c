"""What `check` prints, and on which stream."""

from support import cli, write_project


def test_a_scenes_error_is_printed_once_and_counted_beside_the_others(tmp_path):
    broken = '[scenes.broken]\npython = "bad.py:draw"\nduration = 0.5\n'
    unblessed = broken.replace("broken", "slide").replace("bad.py", "scene.py")
    write_project(tmp_path, broken + unblessed, bad="def draw(t):\n    raise ValueError('no font')")
    ended = cli("check", "--summary", "summary.md", cwd=tmp_path)
    assert (ended.err.count("no font"), ended.out.count("no font")) == (1, 0)
    assert ended.out.startswith("ERROR: 1 of 2 scenes could not be run, and 1 could not be judged")
    assert "broken: could not be run" in ended.out
    assert "no font" in (tmp_path / "summary.md").read_text("utf-8")
