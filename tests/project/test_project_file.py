import tomllib

import jsonschema
import pytest
from support import SLIDE, cli, numbers, write_project

import framegate
from framegate.pipeline.contract import contract_sha256
from framegate.project.project import load_project


@pytest.mark.parametrize(
    ("toml", "words"),
    [
        (SLIDE + "pallete = []", 'scene "slide": unknown key "pallete". Did you mean "palette"?'),
        (SLIDE + "FPS = 24", 'Did you mean "fps"?'),
        ("[scene.a]", 'Did you mean "scenes"?'),
        ("[defaults]\nfsp = 1\n" + SLIDE, '[defaults]: unknown key "fsp"'),
        (SLIDE + "limits = { psnr_y = { maks = 1 } }", 'Did you mean "max"?'),
        (SLIDE + "limits = { psnr = { max = 1 } }", 'Did you mean "psnr_y"?'),
        (SLIDE + "limits = { psnr_y = {} }", "needs a `min`"),
        (SLIDE + "limits = { psnr_y = { max = nan } }", "max is wrong"),
        (SLIDE + "limits = { vmaf = { min = 1 } }", 'metrics = ["vmaf"]'),
        (SLIDE + 'accept = ["late"]', 'Did you mean "late_start"?'),
        (SLIDE + 'match = "VISUAL"', 'match cannot be "VISUAL". Did you mean "visual"?'),
        (SLIDE + 'match = ""', "Choose from: exact, visual."),
        (SLIDE + 'metrics = ["cambi", "ssim"]', '"ssim". Choose from: cambi, vmaf.'),
        (SLIDE + "[levers.a]\nexpect = { psnr_y = 'decreases' }", 'Did you mean "decrease"?'),
        (SLIDE + 'palette = ["red"]', "not a colour"),
        (SLIDE + "fps = 0", "fps is"),
        (SLIDE + "size = [99999, 1]", "16384"),
        (SLIDE + 'frames = "x"', "has frames and python"),
        (SLIDE.replace("duration = 0.5", ""), "needs a `duration`"),
        (SLIDE.replace(":draw", ""), "Name a function"),
        ('[scenes.a]\ncommand = "make video"', "runs no shell"),
        ('[scenes.a]\ncommand = ["make"]', "where the command leaves its frames"),
        ('[scenes.a]\nframes = "{out}"', "there is none"),
        ('[scenes.a]\nframes = "\\u0000"', "NUL"),
        ('[scenes.a]\nframes = "C:\\Users"', "Write paths with /"),
        ('[scenes.a]\nshots = ["b"]\n[scenes.b]\nshots = ["a"]', "a → b → a"),
        (
            "".join(f'[scenes.s{n}]\nshots = ["s{n + 1}", "s{n + 1}"]\n' for n in range(15))
            + SLIDE.replace("slide", "s15"),
            "1,000 shots",
        ),
        (SLIDE + SLIDE.replace("slide", "Slide"), "share a folder"),
        (SLIDE + "[levers.blur]\nargs = ['x']", "built in"),
        (SLIDE + "[levers.a]", "changes nothing"),
        (
            SLIDE + "[levers.a]\nargs = ['x']\nexpect = { psnr_y = 'decrease' }",
            "not compared when the picture changes",
        ),
        (SLIDE + '[scenes.a]\nshots = ["slide"]\nsupersample = 2', "Set it on the shots"),
        ("", "no scene"),
        ("scenes = 1", "must be a table"),
        ("a = " + "[" * 5000, "nested deeper"),
        ("a" + ".a" * 500_000 + " = 1", "nested deeper"),
        ("#" * 5_000_000, "limit of 4 MB"),
    ],
    ids=lambda value: value[-30:],
)
def test_a_mistake_is_named_before_anything_renders(tmp_path, toml, words):
    with pytest.raises(framegate.FramegateError) as refusal:
        load_project(write_project(tmp_path, toml))
    assert words in str(refusal.value)


def test_a_project_saved_on_windows_in_an_odd_folder_gives_the_same_row(tmp_path):
    toml = (
        SLIDE.replace("scene.py", "art/scene.py")
        + "inputs = ['art/scene.py']\npalette = ['#c81e3c']\n"
    )
    typed = (
        toml.replace('"art/scene.py:draw"', "'art\\scene.py:draw '")
        .replace("'art/", "'art\\")
        .replace("c81e3c", "C81E3C")
    )
    rows = []
    for name, content in (
        ("plain", toml.encode()),
        ("Mes vidéos [1]", typed.replace("\n", "\r\n").encode("utf-8-sig")),
    ):
        write_project(tmp_path / name / "art")
        (tmp_path / name / "framegate.toml").write_bytes(content)
        rows.append(numbers(cli("run", "--json", cwd=tmp_path / name).json))
    assert rows[0] == rows[1] != {}


def test_utf16_is_refused_by_name(project):
    (project / "framegate.toml").write_text(SLIDE, "utf-16")
    with pytest.raises(framegate.FramegateError, match="Save it as UTF-8"):
        load_project(project)


def test_defaults_fill_in_what_a_scene_leaves_out(tmp_path):
    defaults = '[defaults]\nfps = 29.97\nframes = "out"\nknobs = { a = 1, b = 1 }\n'
    specs = load_project(
        write_project(tmp_path, defaults + SLIDE + "knobs = { b = 2 }\n[scenes.rest]")
    ).specs
    assert (specs["slide"].scene.knobs, str(specs["slide"].declared_rate)) == (
        {"a": 1, "b": 2},
        "30000/1001",
    )
    assert (specs["slide"].scene.frames, specs["rest"].scene.frames) == (None, "out")


def test_the_contract_covers_declarations_and_inputs_but_not_the_code(tmp_path):
    def contract(toml, art="a", **files):
        (tmp_path / "art.svg").write_text(art)
        root = write_project(tmp_path, toml + '\ninputs = ["*.svg"]', **files)
        return contract_sha256(load_project(root).specs["slide"])

    plain = contract(SLIDE)
    assert plain == contract(SLIDE, scene="") == contract(SLIDE + "knobs = { antialias = false }")
    assert len({plain, contract(SLIDE, art="b"), contract(SLIDE.replace("0.5", "1.0"))}) == 3


def test_the_schemas_accept_real_files_and_reject_a_mistyped_key(blessed, tmp_path):
    project, row = (cli("schema", of, cwd=blessed).json for of in ("project", "row"))
    jsonschema.validate(cli("run", "--json", cwd=blessed).json, row)
    jsonschema.validate(tomllib.loads(SLIDE), project)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(tomllib.loads(SLIDE + "pallete = []"), project)
