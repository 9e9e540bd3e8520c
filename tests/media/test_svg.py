import pytest

from framegate.errors import FramegateError
from framegate.media.svg import png_of_svg


def svg(body):
    return f'<svg xmlns="http://www.w3.org/2000/svg" width="99" height="60">{body}</svg>'


def text(fonts, words="Sale"):
    return f'<text y="40" font-family="{fonts}">{words}</text>'


@pytest.fixture
def system_fonts():
    try:
        png_of_svg(svg(text("serif") + text("monospace")))
    except FramegateError as error:
        pytest.skip(str(error))


@pytest.mark.parametrize(
    ("body", "said"),
    [
        (text("No Such Face"), 'the font "No Such Face", which is not installed'),
        (text("Nowhere, 'Not Either'"), '"Nowhere" or "Not Either"'),
        (text("serif") + text("Nowhere Serif"), '"Nowhere Serif"'),
        ("<style>tspan { font: 9px Gone }</style>" + text("serif", "<tspan>a</tspan>"), '"Gone"'),
        (text("serif", "a\U0010fffd"), r"no installed font has the character .* \(U\+10FFFD\)"),
        ('<image href="gone.png" width="9" height="9"/>', 'image "gone.png" is not a file'),
    ],
)
@pytest.mark.usefixtures("system_fonts")
def test_what_resvg_would_replace_or_leave_out_is_an_error(body, said):
    with pytest.raises(FramegateError, match=said):
        png_of_svg(svg(body))


@pytest.mark.parametrize("fonts", ["Nowhere, serif", "serif, monospace", "Nowhere, monospace"])
@pytest.mark.usefixtures("system_fonts")
def test_one_installed_font_in_the_list_is_enough_and_changes_no_pixel(fonts, capfd):
    import resvg_py

    assert png_of_svg(svg(text(fonts))) == resvg_py.svg_to_bytes(svg(text(fonts)), dpi=96)
    assert capfd.readouterr().out == ""
