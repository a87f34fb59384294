"""The page that `profile --report` writes, and the figures that only it needs."""

import json
import re
from html.parser import HTMLParser
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest

from tests.cli import models, networks
from tests.cli.networks import relative_error

REPORT = ("--report", "r.html", "--seconds", "0", "--threads", "1")
INT8 = ("--precision", "int8", "--calibrate", "samples.npy")


class Page(HTMLParser):
    def __init__(self):
        super().__init__()
        self.elements = []
        self.feed(Path("r.html").read_text())

    def handle_starttag(self, tag, attrs):
        self.elements.append((tag, dict(attrs)))

    def handle_data(self, data):
        if data.strip() and self.elements[-1][1].get("id") == "profile":
            self.profile = json.loads(data)


def errors_of(report):
    return {layer["name"]: layer["error"] for layer in report["layers"]}


@pytest.fixture
def chain(hotgraph):  # noqa: ARG001 (it enters the folder)
    np.save("samples.npy", networks.rows(64))
    np.savez("in.npz", x=networks.rows(2))
    return networks.chain([1, 1, 1]).save()


def test_the_page_holds_the_profile_and_needs_no_other_file(hotgraph):
    report = hotgraph.json("profile", Path("dense.pbtxt").resolve(), *REPORT)
    page = Page()
    assert page.profile == report | {"model": "dense.pbtxt", "scope": ""}
    assert not [attrs for _, attrs in page.elements if {"src", "href"} & set(attrs)]
    assert not re.search(r"@\w+\.(js|css)@|url\(|@import", Path("r.html").read_text())


def test_names_stay_text(hotgraph):
    hotgraph.succeeds("profile", "dense.pbtxt", *REPORT)
    plain = Page().elements
    name = "</script><!--<script><b>{{profile}}&amp;"
    Path("<i>.pbtxt").write_text(models.DENSE.replace('"product"', f'"{name}"'))
    hotgraph.succeeds("profile", "<i>.pbtxt", *REPORT)
    page = Page()
    assert page.elements == plain
    assert (page.profile["steps"][0]["name"], page.profile["model"]) == (name, "<i>.pbtxt")
    assert "innerHTML" not in Path("r.html").read_text()


def test_results_share_memory_only_when_they_are_not_needed_together(hotgraph):
    report = hotgraph.json("profile", networks.convnet().save(), "--batch", "4", *REPORT)
    places = [
        (set(range(at, at + buffer["steps"])), set(range(buffer["offset"], buffer["offset"] + buffer["bytes"])))
        for at, step in enumerate(report["steps"])
        for buffer in step["buffers"]
    ]
    shared = [steps & others for (steps, a), (others, b) in combinations(places, 2) if a & b]
    assert shared
    assert max(map(len, shared)) <= 1, "only a residual's last step may overwrite it"
    assert max(max(memory) for _, memory in places) < report["plan"]["buffer_bytes"]


@pytest.mark.parametrize("words", [("--precision", "bf16"), INT8])
def test_the_last_layers_error_is_the_outputs(hotgraph, words):
    np.save("samples.npy", networks.pictures(32))
    np.savez("in.npz", x=networks.pictures(2))
    model = networks.convnet().save()
    report = hotgraph.json("profile", model, "--inputs", "in.npz", *words, *REPORT)
    error = relative_error(hotgraph.run(model, "--simulate-rounding", *words)["y"], hotgraph.run(model)["y"])
    assert errors_of(report)["y"] == pytest.approx(error, rel=0.1)
    assert [name for step in report["steps"] for name in step["products"]] == list(errors_of(report))
    assert {layer["precision"] for layer in report["layers"]} == {words[1]}


def test_an_overflow_shows_where_it_starts(hotgraph):
    model = networks.chain([1, 1e3, 1e3, 1e-3]).save()
    report = hotgraph.json("profile", model, "--precision", "fp16", "--max-error", "none", *REPORT)
    assert [layer["infinite"] for layer in report["layers"]] == [False, False, False, True]
    mended = hotgraph.json("profile", model, "--precision", "fp16", *REPORT)
    assert [(layer["precision"], layer["infinite"]) for layer in mended["layers"]][-1] == ("fp32", False)


def test_a_layer_in_a_loop_has_the_error_of_its_results(hotgraph):
    np.savez("in.npz", x=networks.rows(1), turns=np.int32(3))
    words = (networks.with_a_loop().save(), "--outputs", "y", "--inputs", "in.npz", "--precision", "bf16")
    report = hotgraph.json("profile", *words, *REPORT)
    assert [(layer["name"], layer["nested"]) for layer in report["layers"]] == [("before", False), ("inside", True)]
    assert errors_of(report)["inside"] == pytest.approx(report["accuracy"]["error"], rel=0.1)
    assert any("inside" in step["products"] for step in report["steps"])


def test_an_engine_has_errors_only_beside_its_model(hotgraph, chain):
    expected = errors_of(hotgraph.json("profile", chain, *INT8, *REPORT))
    hotgraph.succeeds("build", chain, "-o", "m.hotgraph", *INT8, "--threads", "1")
    alone = hotgraph.json("profile", "m.hotgraph", *REPORT)
    assert [(layer["precision"], layer["error"]) for layer in alone["layers"]] == [("int8", None)] * 3
    assert "--reference" in alone["layers_method"]
    assert errors_of(hotgraph.json("profile", "m.hotgraph", "--reference", chain, *REPORT)) == expected


def test_an_engine_of_format_1_has_errors_too(hotgraph):
    engine = Path(__file__).with_name("version1_int8.hotgraph")
    report = hotgraph.json("profile", engine, "--reference", networks.chain([1, 1]).save(), *REPORT)
    assert [0 < error < 0.05 for error in errors_of(report).values()] == [True, True]


@pytest.mark.parametrize(("scales", "cause"), [([1, 1], "layers differ"), ([1, 1, 1.5], "weights differ")])
def test_another_model_is_no_reference(hotgraph, chain, scales, cause):
    hotgraph.succeeds("build", chain, "-o", "m.hotgraph", "--precision", "fp16")
    other = networks.chain(scales).save("other.pbtxt")
    assert cause in hotgraph.fails("profile", "m.hotgraph", "--reference", other, *REPORT)


@pytest.mark.parametrize(
    ("words", "status", "cause"),
    [
        (("--report", "dense.pbtxt"), 1, "overwrite the model"),
        (("--report", "in.npz", "--inputs", "in.npz"), 1, "overwrite the inputs"),
        (("--report", "saved/saved_model.pbtxt", "--reference", "saved"), 1, "overwrite the reference"),
        (("--report", "r", "--timeline", "./r"), 1, "both the report and the timeline"),
        (("--report", "absent/r.html", "--timeline", "t.json"), 1, "absent/r.html"),
        (("--report", ""), 2, "empty"),
        (("--reference", "saved"), 2, "--report"),
    ],
)
def test_a_report_harms_no_file(hotgraph, words, status, cause):
    assert cause in hotgraph.fails("profile", "dense.pbtxt", *words, status=status)
