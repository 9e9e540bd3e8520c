import pytest
from web_support import other_server, pixels_of, spec_of

from framegate.errors import FramegateError, MutationError
from framegate.model.settings import Patch
from framegate.sources.web.page import open_page
from framegate.sources.web.site import Site


@pytest.mark.parametrize(
    "asking",
    [
        "fetch('http://HOST/').catch(() => {})",
        "new Image().src = 'https://HOST/'",
        "new WebSocket('ws://HOST/')",
        "new Worker(URL.createObjectURL(new Blob([`fetch('http://HOST/').catch(() => {})`])))",
    ],
)
def test_another_host_is_never_reached_and_the_error_names_it(asking, render):
    with other_server() as (host, asked), pytest.raises(FramegateError, match=f'add "{host}"'):
        render(f"<script>{asking.replace('HOST', host)}</script>", ready="false")
    assert asked == []


def test_an_allowed_host_is_reached(shown):
    with other_server(b"show(5)") as (host, _):
        assert shown(f'<script src="http://{host}/"></script>', allow_hosts=(host,)) == [5] * 4


def test_an_allowed_host_cannot_redirect_to_one_that_is_not(render):
    with (
        other_server() as (other, asked),
        other_server(redirect=f"http://{other}/") as (host, _),
        pytest.raises(FramegateError, match=f'add "{other}"'),
    ):
        render(f'<script src="http://{host}/"></script>', allow_hosts=(host,))
    assert asked == []


@pytest.mark.parametrize(
    ("url", "blocked"),
    [
        ("https://a.test/x", None),
        ("wss://a.test:8/x", None),
        ("https://x.b.test/", None),
        ("https://c.test/", None),
        ("http://[::1]:8/", None),
        ("data:text/plain,a", None),
        ("http://c.test/", "c.test"),
        ("https://a.test@d.test/", "d.test"),
        ("https://xb.test/", "xb.test"),
    ],
)
def test_hosts_are_allowed_by_name_wildcard_or_port(url, blocked, tmp_path):
    (tmp_path / "index.html").touch()
    spec = spec_of(tmp_path, allow_hosts=("A.test", "*.b.test", "c.test:443", "[::1]"))
    assert Site.of(spec).blocked_host(url) == blocked


@pytest.mark.parametrize("path", ["../private.txt", "..%2Fprivate.txt", "link.txt", "%00"])
def test_nothing_outside_the_pages_folder_is_served(path, resources, tmp_path):
    site = tmp_path / "site"
    site.mkdir()
    (tmp_path / "private.txt").write_text("private")
    (site / "link.txt").symlink_to(tmp_path / "private.txt")
    (site / "index.html").write_text(f"<script>fetch('{path}')</script>")
    with pytest.raises(FramegateError, match=r"could not load .* \(40[34]"):
        pixels_of(spec_of(tmp_path, "site/index.html"), resources)


def test_files_above_the_page_are_served_once_root_is_set_as_the_error_says(resources, tmp_path):
    (tmp_path / "web" / "site").mkdir(parents=True)
    (tmp_path / "web" / "look.css").write_text("html { background: lime }")
    (tmp_path / "web" / "site" / "a.html").write_text('<link rel=stylesheet href="../look.css">')
    with pytest.raises(FramegateError, match=r'look\.css .* Add root = "web"'):
        pixels_of(spec_of(tmp_path, "web/site/a.html"), resources)
    spec = spec_of(tmp_path, "web/site/a.html", root="web")
    assert pixels_of(spec, resources)[0][0, 0].tolist() == [0, 255, 0]
    assert Site.of(spec).locate("/../framegate.toml") is None


def test_the_only_link_that_may_lead_out_joins_two_node_modules(tmp_path):
    site, packages = tmp_path / "site", tmp_path / "node_modules"
    (site / "other").mkdir(parents=True)
    (site / "index.html").touch()
    (site / "node_modules").symlink_to(packages)
    (site / "other" / "node_modules").symlink_to(tmp_path)
    locate = Site.of(spec_of(tmp_path, "site/index.html")).locate
    assert locate("/node_modules/three/a.js") == packages / "three" / "a.js"
    for name in ("/../node_modules/a.js", "/node_modules/../a.js", "/other/node_modules/a.js"):
        assert locate(name) is None


def test_a_page_gets_its_query_and_knobs_at_an_address_without_a_port(resources, tmp_path):
    (tmp_path / "café 100%.html").write_text("""<body><script>
      const seen = [location.origin, location.search, framegate.knobs.title, isSecureContext];
      document.body.bgColor = seen.join() === 'http://framegate.localhost,?a=1,</'+'script>",true'
        ? "lime" : "red";
    </script>""")
    spec = spec_of(tmp_path, "café 100%.html?a=1", knobs={"title": '</script>"'})
    assert pixels_of(spec, resources)[0][0, 0].tolist() == [0, 255, 0]


def test_a_patch_changes_the_response_and_not_the_file(shown, tmp_path):
    (tmp_path / "a.js").write_text("show(1)")
    page = '<script src="a.js"></script>'
    assert shown(page, patch=Patch("a.js", "1", "2")) == [2] * 4
    assert shown(page, patch=Patch("unused.js", "1", "2")) == [1] * 4
    with pytest.raises(MutationError, match="occurs 0 times"):
        shown(page, patch=Patch("a.js", "3", "2"))
    assert (tmp_path / "a.js").read_text() == "show(1)"


def test_the_renderer_is_named_by_its_build_and_no_path(resources, tmp_path):
    (tmp_path / "index.html").touch()
    with open_page(spec_of(tmp_path, knobs={"scale": 2}), resources) as clip:
        assert next(clip.frames()).load().shape[:2] == (96, 128)
    renderer = clip.renderer
    assert (renderer.name, clip.count, clip.knobs) == ("chromium", 4, {"scale"})
    assert renderer.facts.keys() == {"chromium_build", "playwright", "launch_argv"}
    assert renderer.build == renderer.facts["chromium_build"]
    assert renderer.build[0].isdigit()
    assert "/" not in str(renderer.facts)
