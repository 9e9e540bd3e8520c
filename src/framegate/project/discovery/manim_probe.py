# mypy: ignore-errors
"""Manim loads this in place of a file of scenes. It runs each scene with its animations skipped.

It runs on Manim's Python, which need not have framegate. The answer is a list of scenes, or a
sentence on why the file cannot be loaded.
"""

import json
import os
import sys
from pathlib import Path

from manim import Scene, Wait, config, tempconfig
from manim.utils.module_ops import scene_classes_from_file


def described(error):
    return f"{type(error).__name__}: {error}"[:500]


def tried(scene_class):
    stated = config.format if config.format in ("gif", "webm", "mov") else None
    suffix = "." + (stated or ("mov" if config.transparent else "mp4"))
    with tempconfig({"dry_run": True, "from_animation_number": 10**9, "preview": False}):
        scene, played = scene_class(), []
        play = scene.play

        def noting(*animations, **options):
            played.extend(animations)
            return play(*animations, **options)

        scene.play = noting
        scene.render()
        return {
            "shows_something": bool(played or scene.mobjects),
            "plays": bool(played),
            "only_waits": all(isinstance(animation, Wait) for animation in played),
            "seconds": float(scene.renderer.time),
            "fps": float(config.frame_rate),
            "suffix": suffix,
            "can_be_seeded": getattr(config, "seed", 0) is None,
        }


def listed(scene_class):
    found = {"name": scene_class.__name__, "is_base": bool(scene_class.__subclasses__())}
    if scene_class.construct is Scene.construct:
        return found | {"is_base": True}
    try:
        return found | tried(scene_class)
    except (Exception, SystemExit) as error:
        is_base = found["is_base"] or isinstance(error, NotImplementedError)
        return found | {"error": described(error), "is_base": is_base}


try:
    config.input_file = file = Path(os.environ["PROBED_FILE"]).absolute()
    classes = scene_classes_from_file(file, full_list=True)
    answer = [listed(each) for each in dict.fromkeys(classes)]
except (Exception, SystemExit) as failure:
    answer = described(failure)
Path(os.environ["PROBE_ANSWER"]).write_text(json.dumps(answer), "utf-8")
sys.exit(0)
