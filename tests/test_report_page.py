"""What a report shows in a browser."""

import collections
import json

import pytest

import einloom
from browsers import SETTLED, offline_browser, opened

pytestmark = pytest.mark.unsanitized

COLOURS = {
    "rgb(169, 203, 232)": "kept",
    "rgb(246, 185, 77)": "new",
    "rgb(226, 145, 191)": "shared",
    "rgb(111, 207, 169)": "forwarded",
}
PICTURE = "main:not([hidden]) .figure:visible:has(.slider-container)"

# For each panel, its rectangles as they stand on the screen, in the units of its axes.
DRAWN = """(figure) => [...figure.querySelectorAll('.cartesianlayer > .subplot')].map((panel) => {
    const id = panel.classList[1];
    const frame = figure.querySelector(`.draglayer .${id} .nsewdrag`).getBoundingClientRect();
    const { xaxis, yaxis } = figure._fullLayout._plots[id];
    return [...panel.querySelectorAll('.bars .point')].map((point) => {
        const path = point.querySelector('path');
        const box = path.getBoundingClientRect();
        return {
            x: Math.floor((box.x + box.width / 2 - frame.x) / frame.width * xaxis.range[1]),
            y: Math.floor((box.y + box.height / 2 - frame.y) / frame.height * yaxis.range[0]),
            colour: path.style.fill,
            dimmed: Number(path.style.opacity) < 1,
            text: point.textContent,
        };
    });
})"""


@pytest.fixture(scope="module")
def browser():
    with offline_browser() as context:
        yield context


def slide_to(page, step, steps):
    rail = page.locator(f"{PICTURE} .slider-rail-rect")
    rail.scroll_into_view_if_needed()
    box = rail.bounding_box()
    page.mouse.click(box["x"] + 2 + (box["width"] - 4) * step / (steps - 1), box["y"] + 2)
    page.wait_for_function(
        "([figure, step]) => figure._fullLayout._currentFrame === step && !figure._transitioning"
        " && !figure._transitionData._animationRaf",
        arg=[page.locator(PICTURE).element_handle(), str(step)],
    )


def spaces(page):
    """Each tensor's data space, without the instances beside it."""
    return page.locator(PICTURE).evaluate(DRAWN)[::2]


def lanes(page):
    return [{(x["y"], x["x"]): COLOURS[x["colour"]] for x in space} for space in spaces(page)]


def test_the_slider_shows_a_weight_stationary_convolution(program, root, browser):
    files = [root / "examples/conv1d.m", "--pes", 3]
    levels = program.result(*files, "--report", "a.html", verb="simulate")["layers"][0]["levels"]
    entered = collections.Counter()
    with opened(browser, program.folder / "a.html") as page:
        page.get_by_role("link", name="weight_stationary").click()
        page.wait_for_selector(PICTURE)
        for step in [*range(1, 12), 0]:
            slide_to(page, step, 12)
            fold, x = divmod(step, 6)
            shown = lanes(page)
            assert shown == [
                {(pe, x + 3 * fold + pe): "new" for pe in range(3)},
                {(pe, 3 * fold + pe): "kept" if x else "new" for pe in range(3)},
                {(pe, x): "shared" for pe in range(3)},
            ]
            for tensor, cells in zip(["input", "weight"], shown, strict=False):
                entered[tensor] += sum(way != "kept" for way in cells.values())
    assert entered == {tensor: levels["L1"][tensor]["writes"] for tensor in ("input", "weight")}


def test_what_is_shown_adds_up_to_the_simulators_counts(program, root, browser):
    design = root / "examples/forwarding.yaml"
    levels = program.layer(design, "--report", "a.html", verb="simulate")["levels"]
    entries, shared, forwarded = (collections.Counter() for _ in range(3))
    with opened(browser, program.folder / "a.html") as page:
        for step in [*range(1, 12), 0]:
            slide_to(page, step, 12)
            for tensor, cells in zip("IWO", lanes(page), strict=True):
                entering = [(element, way) for (_, element), way in cells.items() if way != "kept"]
                entries[tensor] += len(entering)
                shared[tensor] += sum(way != "forwarded" for _, way in set(entering))
                forwarded[tensor] += sum(way == "forwarded" for _, way in set(entering))
    assert forwarded["I"] > 0
    assert shared["W"] < entries["W"]
    for tensor in "IW":
        assert entries[tensor] == levels["RF"][tensor]["writes"]
        assert shared[tensor] == levels["GLB"][tensor]["reads"]
        assert forwarded[tensor] == levels["RF"][tensor]["reads"] - 7 * 4
    assert shared["O"] == levels["GLB"]["O"]["writes"]


def test_eyeriss_multicasts_input_rows_along_diagonals(program, root, browser):
    files = [root / "examples" / name for name in ("eyeriss-like.m", "six-pes.m")]
    program.run("eval", *files, "--report", "a.html")
    with opened(browser, program.folder / "a.html") as page:
        slide_to(page, 7, 24)
        holders = {2: "0", 3: "1,3", 4: "2,4", 5: "5"}
        assert {(x["x"], x["y"]): (x["text"], COLOURS[x["colour"]]) for x in spaces(page)[0]} == {
            (8 * channel + x, y): (text, "kept" if x < 3 else "shared" if "," in text else "new")
            for channel in range(2)
            for x in range(1, 4)
            for y, text in holders.items()
        }
        page.locator(f"{PICTURE} .subplot.x2y2 .point").nth(3).click(force=True)
        slide_to(page, 8, 24)
        page.wait_for_function("document.querySelector('.bars path[style*=\"opacity: 0.2\"]')")
        assert {x["text"] for x in spaces(page)[0] if not x["dimmed"]} == {"1,3"}


def test_a_bar_opens_its_layer_and_names_stay_text(program, browser):
    name = '</script><img src=x onerror=alert(1)><a href="x">a</a> %{y} $x$ &amp;'
    level = "<b>GLB</b>"
    workload = {"einsum": "O[p] += I[p+r] * W[r]", "sizes": {"p": 7, "r": 4}}
    design = {
        "workload": {
            "layers": [{**workload, "name": "first"}, {**workload, "name": name, "bits": 16}]
        },
        "architecture": {
            "levels": [{"memory": level, "energy": 1, "bandwidth": 1}, {"compute": "<i>"}]
        },
        "mapping": {"nest": [{"keep": ["I", "W", "O"], "in": level}]},
    }
    file = program.write("<u>.json", json.dumps(design))
    program.run("eval", file, "--report", "a.html")
    with opened(browser, program.folder / "a.html") as page:
        assert page.title() == "<u>.json"
        assert page.locator(".xtick text, .x2tick text").all_text_contents()[:2] == ["first", name]
        assert level in page.locator(".legendtext").all_text_contents()
        page.locator(".subplot.xy .point").nth(1).click(force=True)
        assert page.locator("main[data-view=layer-1] h2:visible").first.text_content() == name
        page.wait_for_function(SETTLED)
        assert level in page.locator("main:visible .ytick text").all_text_contents()
        page.select_option("#views", "comparison")
        page.wait_for_selector("main[data-view=comparison] .legendtext")
        assert f"B: {name}" in page.locator("main:visible .legendtext").all_text_contents()
        assert page.locator("img, b, i, u, svg a[*|href=x]").count() == 0


def test_a_notebooks_frame_opens_layers_too(program, root, browser):
    report = einloom.evaluate(root / "examples/conv1d.m", pes=3).report()
    program.write("notebook.html", report._repr_html_())
    with opened(browser, program.folder / "notebook.html") as page:
        frame = page.frame_locator("iframe")
        frame.get_by_role("link", name="three_outputs").click()
        frame.locator(PICTURE).wait_for()
        assert frame.locator("h2:visible").first.text_content() == "three_outputs"
