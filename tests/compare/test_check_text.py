"""What `check` prints, and on which stream."""

from support import SLIDE, cli, write_project


def test_a_scenes_error_is_printed_once_and_counted_beside_the_others(tmp_path):
    broken = '[scenes.broken]\npython = "bad.py:draw"\nduration = 0.5\n'
    unblessed = broken.replace("broken", "slide").replace("bad.py", "scene.py")
    write_project(tmp_path, broken + unblessed, bad="def draw(t):\n    raise ValueError('no font')")
    ended = cli("check", "--summary", "summary.md", cwd=tmp_path)
    assert (ended.err.count("no font"), ended.out.count("no font")) == (1, 0)
    assert ended.out.startswith("ERROR: 1 of 2 scenes could not be run, and 1 could not be judged")
    assert "broken: could not be run" in ended.out
    assert "no font" in (tmp_path / "summary.md").read_text("utf-8")


def test_every_report_says_what_a_visual_match_forgave_and_what_it_would_catch(tmp_path):
    write_project(tmp_path, SLIDE + 'match = "visual"')
    page = tmp_path / ".framegate/report.html"
    assert cli("bless", "--reason", "first", cwd=tmp_path).status == 0
    assert cli("run", "--out", "plain.json", cwd=tmp_path).status == 0
    ended = cli("check", "--summary", "summary.md", cwd=tmp_path, FAULT="pixel3")
    assert ended.status == 0
    for said in (ended.out, (tmp_path / "summary.md").read_text("utf-8"), page.read_text("utf-8")):
        assert "was forgiven in 1 frame" in said
        assert '"gist">Every frame equals' not in said
    ended = cli("check", "--against", "plain.json", cwd=tmp_path, FAULT="pixel3")
    assert (ended.status, "the frames differ by noise" in ended.out) == (3, True)
    for said in (cli("exam", "small_tint", cwd=tmp_path).out, page.read_text("utf-8")):
        assert "The smallest change caught in slide is a tint of" in said
