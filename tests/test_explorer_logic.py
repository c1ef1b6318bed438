"""The explorer's pure functions, run by Deno and held to Python's answers."""

import json
import shutil
import subprocess
from fractions import Fraction
from itertools import product

import numpy as np
import pytest
import torch
from hypothesis import example, given
from hypothesis import strategies as st

from perceptron import Perceptron, PerceptronOptimizer, rule
from perceptron_lab.data import overlapping, separable, with_constant, xor
from perceptron_lab.geometry import separability
from scripts.translate import SOURCE, translate
from tests.projects import ROOT

# Answers each line of input, which holds a function's name and its arguments.
SERVER = """
import { createInterface } from "node:readline";
import { read, write } from "./address.js";
import { Store } from "./store.js";
import { explain, verdict } from "./words.js";

function open(query, ...actions) {
  const store = new Store(read(query));
  store.open(read(query));
  for (const [name, ...given] of actions) store[name](...given);
  const { state, points, frames, geometry, step, refusal } = store;
  const words = { ...explain(store), ...verdict(store) };
  const address = write({ ...state, step });
  return { state, points, frames, geometry, step, refusal, words, address };
}
for await (const line of createInterface({ input: process.stdin })) {
  try {
    console.log(JSON.stringify(open(...JSON.parse(line))));
  } catch (error) {
    console.log(JSON.stringify({ error: error.message }));
  }
}
"""


@pytest.fixture(scope="module")
def explore(tmp_path_factory):
    """Opens an address, calls the given methods of the store, and returns the scene."""
    folder = tmp_path_factory.mktemp("logic") / "explorer"
    shutil.copytree(ROOT / "assets/explorer", folder)
    script = translate((ROOT / SOURCE).read_text("utf-8"))
    (folder / "rule.js").write_text(script, "utf-8")
    (folder / "server.js").write_text(SERVER, "utf-8")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
    with subprocess.Popen(["deno", "run", folder / "server.js"], **pipes) as deno:

        def ask(*request):
            print(json.dumps(request), file=deno.stdin, flush=True)
            return json.loads(deno.stdout.readline())

        yield ask


def spell(points):
    return "points=" + ";".join(f"{x:g},{y:g},{label:g}" for x, y, label in points)


def tensors(points):
    table = torch.tensor(points, dtype=torch.float64)
    return with_constant(table[:, :2]), table[:, 2]


def as_number(text):
    return float(text.replace("−", "-"))


def point_lists(feature, **sizes):
    return st.lists(st.tuples(feature, feature, st.integers(0, 1)), **sizes)


# So few places that ties, repeats, collinear points and a single class are common.
CROWDED = point_lists(st.integers(-2, 2), min_size=1, max_size=8)
HUNDREDTHS = st.integers(-1000, 1000).map(lambda value: value / 100)
# Every choice in the menus of version 1.
SETTINGS = list(
    product(["wide", "narrow", "overlapping", "xor"], [1, 10, "n"], [1, 0.3, 0.1])
)
ORDERS = st.sampled_from(["random", "listed"])


@pytest.mark.parametrize(("data", "k", "alpha"), SETTINGS)
def test_each_step_is_the_optimizers(explore, data, k, alpha):
    scene = explore(f"data={data}&seed=3&k={k}&alpha={alpha}&limit=80")
    X, y = tensors(scene["points"])
    model = Perceptron()
    model.w = torch.tensor([-1, -1, 0.5], dtype=torch.float64)
    optimizer, updates = PerceptronOptimizer(model, alpha), 0
    for frame in scene["frames"][1:]:
        rows, before = frame["rows"], model.w
        assert len(set(rows)) == (60 if k == "n" else k)
        assert model.loss(X, y) > 0
        assert frame["wrong"] == round(
            len(rows) * float(optimizer.step(X[rows], y[rows]))
        )
        updates += not model.w.equal(before)
        assert frame["w"] == pytest.approx(model.w.tolist(), abs=1e-9)
        scores = model.score(X).round(decimals=10)  # a tie on paper counts as one
        assert frame["mistakes"] == rule(scores, y).count_nonzero()
    assert scene["frames"][-1]["updates"] == updates > 0
    assert model.loss(X, y) == 0 or len(scene["frames"]) == 81


@given(CROWDED, st.integers(1, 9), st.sampled_from(["1", "0.3", "0.1"]), ORDERS)
def test_ties_fall_as_they_do_in_exact_arithmetic(explore, points, k, alpha, order):
    query = f"{spell(points)}&start=zero&k={k}&alpha={alpha}&order={order}&limit=30"
    X = np.array([(x, y, 1) for x, y, _ in points], object)
    labels = np.array([label for *_, label in points])
    w = np.array([Fraction(0)] * 3)
    for frame in explore(query)["frames"][1:]:
        rows = frame["rows"]
        total = rule(X[rows] @ w, labels[rows]).astype(object) @ X[rows]
        w = w + Fraction(alpha) / len(rows) * total
        assert frame["w"] == pytest.approx(w.astype(float), abs=1e-9)
        assert (frame["change"] is not None) == any(total)
        assert frame["mistakes"] == np.count_nonzero(rule(X @ w, labels))


def test_the_textbook_example(explore):
    scene = explore("points=3,3,1;4,3,1;1,1,0&start=zero&order=listed&step=end")
    assert [frame["w"] for frame in scene["frames"] if frame["change"]] == [
        *([3, 3, 1], [2, 2, 0], [1, 1, -1], [0, 0, -2]),
        *([3, 3, -1], [2, 2, -2], [1, 1, -3]),
    ]
    assert "7 updates of at most 117" in scene["words"]["text"]


def test_random_steps_visit_the_points_evenly(explore):
    frames = explore("data=xor&limit=6000")["frames"][1:]
    visits = np.bincount([frame["rows"][0] for frame in frames], minlength=60)
    assert 30 < ((visits - 100) ** 2 / 100).sum() < 100  # chi-squared, 59 degrees


def check_geometry(explore, points):
    found = explore(f"{spell(points)}&limit=1")["geometry"]
    expected = separability(*tensors(points))
    assert found["separable"] == expected.separable == (found["best"] is not None)
    if best := found["best"]:
        assert best["margin"] == pytest.approx(expected.margin, rel=2e-4)
        assert best["bound"] == pytest.approx(expected.mistake_bound, rel=4e-4)
        X, y = tensors(points)
        reached = (2 * y - 1) * (X @ torch.tensor(best["separator"], dtype=X.dtype))
        assert float(reached.min()) == pytest.approx(best["margin"], rel=1e-3)
    return found["separable"]


@given(CROWDED | point_lists(HUNDREDTHS, min_size=1, max_size=6))
@example([(1, 1, 0), (1, 1, 1)])
@example([(0, 0, 0), (1, 1, 0), (2, 2, 1), (3, 3, 1)])
@example([(0, 0, 0), (2, 2, 0), (1, 1, 1)])
@example([(-1, -1, 1), (2, 0, 1), (0, 2, 1)])
@example([(-10, -10, 0), (10, 9.99, 0), (9.99, 9.98, 1)])
def test_the_verdict_and_margin_are_the_librarys(explore, points):
    check_geometry(explore, points)


def test_the_verdict_and_margin_on_many_seeded_sets(explore):
    verdicts = []
    for seed in range(150):
        rng = np.random.default_rng(seed)
        features = rng.uniform(-3, 3, (rng.integers(2, 201), 2))
        features = features.round(seed % 3)
        scores = features @ rng.normal(size=2) + rng.normal(size=1)
        labels = scores + rng.normal(0, 0.1, len(scores)) > 0
        points = np.column_stack([features, labels]).tolist()
        verdicts.append(check_geometry(explore, points))
    assert 30 < sum(verdicts) < 120


@given(CROWDED, st.integers(1, 4), ORDERS)
def test_no_run_passes_the_bound_that_is_shown(explore, points, k, order):
    scene = explore(f"{spell(points)}&start=zero&k={k}&order={order}&step=end")
    if scene["words"]["ending"] == "Separated":
        most = scene["words"]["text"].split("at most ")[1].split(".")[0]
        assert 0 < scene["frames"][-1]["updates"] <= int(most.replace(",", ""))


@pytest.mark.parametrize(
    ("query", "data"),
    [
        ("data=wide", separable(60, margin=0.4)),
        ("data=narrow", separable(60, margin=0.02)),
        ("data=wide&margin=0.75", separable(60, margin=0.75)),
        ("data=overlapping", overlapping(60)),
        ("data=xor", xor(60)),
        ("data=xor&noise=0.6", xor(60, noise=0.6)),
    ],
)
def test_seed_zero_gives_pythons_points(explore, query, data):
    X, y = tensors(explore(query)["points"])
    assert (X - data[0]).abs().max() < 0.01
    assert y.tolist() == data[1].tolist()


def test_new_draws_differ_and_keep_their_margin(explore):
    scenes = [explore(f"data=narrow&seed={seed}&limit=1") for seed in range(40)]
    assert len({str(scene["points"]) for scene in scenes}) == 40
    assert all(scene["geometry"]["best"]["margin"] > 0.012 for scene in scenes)


@pytest.mark.parametrize(("data", "k", "alpha"), SETTINGS)
def test_every_address_of_version_1_still_opens(explore, data, k, alpha):
    address = f"data={data}&k={k}&alpha={alpha}&step=160"
    scene = explore(address)
    expected = {"data": data, "k": k, "alpha": alpha, "start": [-1, -1, 0.5]}
    assert scene["state"].items() >= expected.items()
    assert scene["step"] == 160


@pytest.mark.parametrize(
    ("query", "ending"),
    [
        ("data=wide", "Separated"),
        ("data=narrow&alpha=0.3", "Too slow:"),
        ("data=narrow&alpha=0.3&limit=10000", "Separated"),
        ("data=xor", "Impossible:"),
        ("points=1,1,1;2,0,1", "Separated"),
        ("points=", ""),
    ],
)
def test_the_end_of_a_run_says_which_it_was(explore, query, ending):
    assert explore(f"{query}&step=end")["words"]["ending"] == ending


@pytest.mark.parametrize(
    "query",
    [
        "data=xor&k=10&alpha=0.1",
        "data=overlapping&k=n&alpha=0.1",
        "data=xor&alpha=0.01",
    ],
)
def test_the_arithmetic_has_digits_enough_to_follow(explore, query):
    frames = explore(query)["frames"]
    steps = [step for step, frame in enumerate(frames) if frame["change"]]
    for step in [*steps[::12], steps[-1]]:
        table = explore(f"{query}&step={step}")["words"]["table"]
        before, change, after = (np.array([*map(as_number, r[1:])]) for r in table)
        sign = 1 if table[1][0].startswith("+") else -1
        tolerance = 0.02 * np.abs(change).max()
        assert tolerance > 0
        assert before + sign * change == pytest.approx(after, abs=tolerance)
        assert after == pytest.approx(frames[step]["w"], abs=tolerance)
        assert not any(as_number(v) == 0 and "−" in v for r in table for v in r[1:])


PLACES = st.tuples(HUNDREDTHS, HUNDREDTHS)
ACTIONS = st.one_of(
    st.sampled_from(["relabel", "remove", "undo", "pick", "extend"]).map(lambda a: [a]),
    st.tuples(st.sampled_from(["add", "move"]), PLACES),
    st.tuples(st.just("goTo"), st.integers(-1, 9)),
    st.tuples(st.just("startFrom"), st.tuples(HUNDREDTHS, HUNDREDTHS, HUNDREDTHS)),
)


@given(
    st.sampled_from(
        ["data=four&picks=2,4,1&step=3", "data=xor&k=10&seed=5", "points="]
    ),
    st.lists(ACTIONS, max_size=12),
)
def test_the_address_holds_whatever_the_reader_did(explore, query, actions):
    left = explore(query, *actions)
    reopened = explore(left["address"])
    for name in ("points", "frames", "step", "words", "address"):
        assert reopened[name] == left[name]


def test_removing_a_point_keeps_the_other_picks(explore):
    actions = ["set", {"selected": 1}], ["remove"]
    assert "picks=3,1,2" in explore("data=four&picks=4,2,1,3", *actions)["address"]


def test_the_plane_refuses_a_point_too_many(explore):
    scene = explore(spell([(0, 0, 0)] * 200), ["add", [1, 1]])
    assert len(scene["points"]) == 200
    assert "at most 200 points" in scene["refusal"]


GOOD = """data=four margin=0.02 noise=1 seed=9999 points= points=-10,9.99,0;1,1,1
    start=zero start=-100,0,0.25 order=hand picks=1,60 k=n k=200 alpha=0.01 alpha=10
    limit=10000 step=end step=0 show=curves"""
BAD = f"""data=<b> data=constructor margin=0 noise=1.01 seed=10000 seed=1.5 points=1,1
    points=1,1,2 points=1,1,1; points=11,0,1 points=0.001,0,1 points=NaN,0,1 start=1,2
    start=1,2,3,4 start=0,0,101 order=any picks=0 picks=61 picks=1,,2
    k=0 k=201 alpha=0 alpha=1e1
    alpha= limit=0 step=-1 step=10001 show=all {spell([(0, 0, 0)] * 201)}
    picks={",".join(["1"] * 1001)}"""


def test_an_address_and_the_shortcode_refuse_the_same_options(explore, tmp_path):
    faults = {
        option: explore(option).get("error") for option in f"{GOOD} {BAD}".split()
    }
    assert [option for option in faults if faults[option]] == BAD.split()

    checker = tmp_path / "check.lua"
    checker.write_text(
        f"""local function ignore() end
        quarto = {{ doc = {{ add_html_dependency = ignore, include_text = ignore }},
          project = {{ directory = "." }},
          utils = {{ resolve_path = function(name) return arg[1] .. name end }} }}
        local explorer = dofile(arg[1] .. "explorer.lua").explorer
        for name, value in ([[{" ".join(faults)}]]):gmatch("(%a+)=(%S*)") do
          local block = explorer({{}}, {{ [name] = value }})
          local failed = block.classes[1] == "explorer-fault"
          if failed then print(pandoc.utils.stringify(block)) end
        end""",
        "utf-8",
    )
    (tmp_path / ".quarto").mkdir()
    command = ["quarto", "pandoc", "lua", checker, f"{ROOT}/assets/explorer/"]
    printed = subprocess.check_output(command, cwd=tmp_path, text=True)
    assert printed.splitlines() == [
        f"explorer: {option} {fault.split(' ', 1)[1]}"
        for option, fault in faults.items()
        if fault
    ]
