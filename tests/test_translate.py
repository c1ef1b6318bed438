import json
import subprocess
from pathlib import Path
from urllib.parse import quote

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from scripts.translate import SOURCE, TARGET, translate, write_rule

REAL = (Path(__file__).parent.parent / SOURCE).read_text("utf-8")
INPUTS = [(s, y) for s in (-2.5, -1.0, -0.0, 0.0, 0.5, 1.0, 3.0) for y in (-1, 0, 1)]


def rule_of(*lines, parameters="score, label"):
    return f"def rule({parameters}):\n" + "".join(f"    {line}\n" for line in lines)


def in_python(source):
    namespace = {}
    exec(source, namespace)
    scores, labels = torch.tensor(INPUTS, dtype=torch.float64).T
    return namespace["rule"](scores, labels).double().tolist()


def in_javascript(sources):
    """Each rule's results. Anything but a plain number, -0 included, becomes None."""
    modules = [f"data:text/javascript,{quote(translate(s))}" for s in sources]
    script = f"""
        const plain = (v) => (typeof v === "number" && !Object.is(v, -0) ? v : null);
        for (const address of {json.dumps(modules)}) {{
          const {{ rule }} = await import(address);
          const results = {json.dumps(INPUTS)}.map((given) => plain(rule(...given)));
          console.log(JSON.stringify(results));
        }}"""
    printed = subprocess.check_output(["deno", "run", "-"], input=script, text=True)
    return [json.loads(line) for line in printed.splitlines()]


def test_rules_mean_the_same_in_both_languages():
    sources = [
        REAL,
        REAL.replace("<= 0", "<= 1"),
        rule_of("return (score > 0) == label"),
        rule_of("return (score > 0) != (label > 0)"),
        rule_of("return label + (score > 0) * True"),
        rule_of("return -score ** 2 + (-score) ** 2 / 4 - -label + 2 ** -1 * +score"),
        rule_of(
            "return 1.5 * ~((score > 0) & (label > 0) | (score < -1) ^ (label < 0))"
        ),
        rule_of("score: float = abs(score)", "score = score - 1", "return score"),
        rule_of(
            "new = -var", "Number = new < Math", "return Number", parameters="var, Math"
        ),
    ]
    assert in_javascript(sources) == [in_python(source) for source in sources]


def joined(left, symbols, right):
    parts = st.tuples(left, st.sampled_from(symbols.split()), right)
    return parts.map(lambda part: "({} {} {})".format(*part))


@st.composite
def expressions(draw, truth, depth=3):
    """A random formula that torch can evaluate, to a bool or to a number."""
    if depth <= 0 and not truth:
        return draw(st.sampled_from(["score", "label", "(score - 1)", "(0.5 * label)"]))
    number, boolean = expressions(False, depth - 1), expressions(True, depth - 1)
    comparison = joined(number, "< <= > >= == !=", number)
    if depth <= 0:
        return draw(comparison)
    if truth:
        logic = joined(boolean, "& | ^ * == <", boolean)
        return draw(comparison | logic | boolean.map("(~{})".format))
    arithmetic = joined(number, "+ - *", number) | joined(number, "+ *", boolean)
    return draw(arithmetic | number.map("(-{})".format))


@settings(max_examples=8)
@given(st.lists(expressions(True) | expressions(False), min_size=8, max_size=8))
def test_random_rules_mean_the_same_in_both_languages(formulas):
    sources = [rule_of(f"return {formula}") for formula in formulas]
    assert in_javascript(sources) == [in_python(source) for source in sources]


@pytest.mark.parametrize(
    ("line", "construct", "remedy"),
    [
        ("return -1 < score < 1", "-1 < score < 1", "(a < b) & (b < c)"),
        ("return score % 2", "score % 2", "Use numbers"),
        ("return score // 2", "score // 2", "Use numbers"),
        ("return torch.sign(score)", "torch.sign(score)", "Use numbers"),
        ("return score > 0 and label > 0", "score > 0 and label > 0", "joined by &"),
        ("return 1e999 * score", "1e309", "Use numbers"),
        ("return label & 1", "label", "only on comparisons"),
        ("return ~label", "label", "only on comparisons"),
        ("return (score > 0) + (label > 0)", "(score > 0) + (label > 0)", "by 1"),
        ("return label - (score > 0)", "score > 0", "by 1"),
        ("return -(score > 0)", "score > 0", "by 1"),
        ("return 1 if score else 0", "1 if score else 0", "by the condition"),
        ("return score - MARGIN", "MARGIN", "inside `rule`"),
        ("score *= 2", "score *= 2", "name = value"),
        ("if score: return 1", "if score:", "name = value"),
    ],
)
def test_a_refusal_gives_the_line_the_construct_and_a_remedy(line, construct, remedy):
    with pytest.raises(ValueError) as refusal:
        translate(rule_of('"""A rule."""', line))
    assert f"line 3: `{construct}`" in str(refusal.value)
    assert remedy in str(refusal.value)


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("x = 1", "must define"),
        ("def rule(:", "line 1"),
        (rule_of("x = score"), "End it with"),
        (rule_of("return score", parameters="score, label, margin=1"), "two plain"),
        ("@wrapped\n" + rule_of("return score"), "decorator"),
        (rule_of("return score") + "rule = wrapped(rule)", "do not replace"),
    ],
)
def test_only_a_plain_function_will_do(source, message):
    with pytest.raises(ValueError, match=message):
        translate(source)


def test_the_script_is_written_only_when_the_rule_changes(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    SOURCE.parent.mkdir()
    TARGET.parent.mkdir(parents=True)
    SOURCE.write_text(REAL, "utf-8")
    write_rule()
    written = TARGET.stat().st_mtime_ns
    SOURCE.write_text("# A comment.\n" + REAL, "utf-8")
    write_rule()
    assert TARGET.stat().st_mtime_ns == written
    SOURCE.write_text(rule_of("return label - 77 * score"), "utf-8")
    write_rule()
    assert "77" in TARGET.read_text("utf-8")
