import json
import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from xml.etree import ElementTree

import pytest
from support import (
    SLIDE,
    cli,
    edit,
    files_under,
    is_running,
    slide_frames,
    write_frames,
    write_project,
)

import framegate


def test_the_four_exit_statuses_and_what_is_said_with_each(project):
    unblessed = cli("run", cwd=project)
    assert (unblessed.status, unblessed.out.split(":")[0]) == (3, "INCONCLUSIVE")
    assert "framegate bless --reason" in unblessed.out
    assert "contact-sheet.png" in cli("bless", "--reason", "first look", cwd=project).out
    (project / "inner").mkdir()
    passed = cli("run", cwd=project / "inner")
    assert (passed.status, "Lower is better" in " ".join(passed.out.split())) == (0, True)
    failed = cli("run", "--out", "row.json", cwd=project, FAULT="pixel6")
    assert (failed.status, "within 1×1 px at (" in failed.out) == (1, True)
    mistyped = cli("run", "slid", "--json", cwd=project)
    assert (mistyped.status, mistyped.json["outcome"]) == (2, "error")
    assert mistyped.err == 'error: there is no scene "slid". Did you mean "slide"?\n'


def test_check_writes_its_page_junit_and_summary_and_names_stay_text(tmp_path):
    name = "[bold]<i>&\x1b[31m"
    root = write_project(tmp_path, SLIDE.replace("slide", json.dumps(name)))
    blessing = cli("bless", "--reason", "[/x]", cwd=root)
    filing = cli("run", cwd=root)
    ended = cli(
        "check", "--junit", "ci/junit.xml", "--summary", "ci/summary.md", cwd=root, FAULT="pixel3"
    )
    assert ended.status == 1
    for said in (blessing.out, filing.out, ended.out, cli("history", cwd=root).out):
        assert "[bold]<i>&\\x1b" in said and "\x1b" not in said
    assert len(ElementTree.parse(root / "ci/junit.xml").findall(".//failure")) == 1
    assert "framegate: fail" in (root / "ci/summary.md").read_text("utf-8")
    assert cli("report", "--json", cwd=root).json["report"] == str(root / ".framegate/report.html")
    assert "<i>&" not in (root / ".framegate/report.html").read_text("utf-8")


def test_measure_and_diff_need_no_project_and_write_only_the_report(tmp_path):
    write_frames(tmp_path / "a", slide_frames())
    write_frames(tmp_path / "b", slide_frames()[::-1])
    measured = cli("measure", "a", "--report", "m.html", cwd=tmp_path)
    assert (measured.status, "edge_transition_width" in measured.out) == (0, True)
    differing = cli("diff", "a", "b", "--report", "d.html", cwd=tmp_path)
    assert (differing.status, "reordered" in differing.out) == (1, True)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a", "b", "d.html", "m.html"]
    assert cli("measure", "a", "--metric", "vmf", cwd=tmp_path).status == 2


def test_the_exams_table_tells_the_outcomes_apart(blessed):
    edit(
        blessed / "framegate.toml",
        "0.25]",
        '0.25]\n[levers.idle]\nenv = { A = "1" }\n[levers.odd]\nargs = ["x"]',
    )
    ended = cli("exam", "frozen", "idle", "odd", cwd=blessed)
    assert ended.status == 1
    assert ended.out.startswith("FAIL: 3 levers: 1 caught, 1 not applied, 1 unsupported")
    assert "Seen by golden_identity, repeated_frame_fraction" in ended.out


@pytest.mark.parametrize("arguments", [["--help"], ["compare", "a.json", "b.json"], ["history"]])
def test_commands_on_rows_load_no_pixel_library(tmp_path, arguments):
    imported = cli(*arguments, cwd=tmp_path, PYTHONPROFILEIMPORTTIME="1").err
    modules = {line.split("|")[-1].strip() for line in imported.splitlines()}
    assert "click" in modules and modules.isdisjoint({"numpy", "llvmlite", "av", "playwright"})


def test_shell_completion_offers_the_commands(tmp_path):
    script = f"""{cli("completion", "bash", cwd=tmp_path).out}
        COMP_WORDS=(framegate b) COMP_CWORD=1
        _framegate_completion "$0" && echo "${{COMPREPLY[@]}}"
    """
    program = Path(sys.executable).with_name("framegate")
    assert subprocess.check_output(["bash", "-c", script, program]) == b"bless bisect\n"


@pytest.mark.parametrize("arguments", ["run", "run --json", "history --csv", "schema"])
def test_the_verdict_stands_when_the_reader_of_the_output_has_left(blessed, arguments):
    framegate.run(root=blessed)
    command = [sys.executable, "-m", "framegate", *arguments.split()]
    with subprocess.Popen(command, cwd=blessed, stdout=subprocess.PIPE) as process:
        process.stdout.close()
    assert process.returncode == 0


def test_a_mistyped_option_is_no_verdict(tmp_path):
    ended = cli("run", "--jbos", 2, cwd=tmp_path)
    assert (ended.status, "--jobs" in ended.err) == (2, True)


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_an_interrupt_ends_the_renderer_and_changes_nothing(blessed, tmp_path, ending):
    started = tmp_path / "started"
    edit(
        blessed / "scene.py",
        "import os",
        f"import os, time\nopen({str(started)!r}, 'w').write(str(os.getpid()))\ntime.sleep(99)",
    )
    before = files_under(blessed)
    process = subprocess.Popen(
        [sys.executable, "-m", "framegate", "run"],
        cwd=blessed,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(ending, signal.SIG_DFL),
    )
    while process.poll() is None and not (started.exists() and started.read_text()):
        time.sleep(0.05)
    renderer = int(started.read_text())
    process.send_signal(ending)
    assert b"Traceback" not in process.communicate(timeout=20)[1]
    assert (process.returncode, files_under(blessed)) == (130, before)
    assert not is_running(renderer)


def test_runs_and_a_bless_at_once_all_finish_and_lose_no_row(blessed):
    commands = [(("run",), ""), (("run",), "pixel3"), (("bless", "--reason", "same"), "")]
    with ThreadPoolExecutor(3) as pool:
        ended = list(pool.map(lambda each: cli(*each[0], cwd=blessed, FAULT=each[1]), commands))
    assert [each.status for each in ended] == [0, 1, 0]
    assert len([framegate.compare.load_row(path) for path in (blessed / "ledger").iterdir()]) == 2


def test_a_project_whose_state_cannot_be_written_is_still_checked(blessed):
    framegate.run(root=blessed)
    (blessed / ".framegate").rename(blessed.parent / "moved")
    (blessed / ".framegate").write_text("a file where the folder should be")
    ended = cli("check", cwd=blessed)
    assert (ended.status, "report could not be written" in ended.err) == (0, True)
    assert cli("run", cwd=blessed, FAULT="pixel3").status == 1
    assert len(list((blessed / "ledger").iterdir())) == 2


def test_a_full_disk_is_an_error_that_leaves_the_goldens(blessed):
    import resource

    before = files_under(blessed)
    ended = subprocess.run(
        [sys.executable, "-m", "framegate", "bless", "--reason", "changed"],
        cwd=blessed,
        env=os.environ | {"FAULT": "swap"},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1200, 1200)),
        capture_output=True,
        text=True,
    )
    assert (ended.returncode, files_under(blessed)) == (2, before)
    assert ended.stderr.startswith("error: cannot write")


def test_a_row_can_be_written_to_a_pipe_which_stays_one(blessed, tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with subprocess.Popen(["cat", pipe], stdout=subprocess.PIPE) as reader:
        framegate.run(root=blessed, out=pipe)
        if not pipe.is_fifo():
            reader.kill()
        assert json.load(reader.stdout)["tool"] == "framegate"


def test_bare_compare_says_which_rows_it_took_and_which_it_left_out(blessed):
    for fault in ("", "pixel3"):
        cli("run", cwd=blessed, FAULT=fault)
    (blessed / "ledger/2999-01-01-nogit.json").write_text("{")
    ended = cli("compare", cwd=blessed)
    assert ended.status == 1
    assert 'left out "2999-01-01-nogit.json"' in ended.err and "-nogit-2.json" in ended.err


def test_report_opens_the_page_in_the_users_browser(blessed):
    assert cli("report", cwd=blessed).status == 2
    cli("run", cwd=blessed)
    assert "opened file://" in cli("report", cwd=blessed, BROWSER="echo opened %s").out
