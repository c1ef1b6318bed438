import gzip
import re
from io import BytesIO, StringIO

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from perceptron_lab.tables import read_table

N = 40
rng = np.random.default_rng(0)
FEATURES = pd.DataFrame(
    {
        "size": np.r_[np.nan, rng.normal(5, 1, N - 1).round(1)],
        "weight": rng.integers(500, 1500, N),
        "colour": rng.choice(["dark red", "blé"], N),
    }
)
LABELS = pd.Series(["cat", "dog"], name="kind").repeat(N // 2).reset_index(drop=True)
TABLE = FEATURES.assign(kind=LABELS)
CLEAN = TABLE.to_csv(index=False)
HEADER, BODY = CLEAN.split("\n", 1)


def read(text, label="kind", **options):
    file = BytesIO(text if isinstance(text, bytes) else text.encode())
    return read_table(file, label, **options)


def plus(**columns):
    return TABLE.assign(**columns).to_csv(index=False)


def assert_clean(features, labels):
    pd.testing.assert_frame_equal(
        features.set_axis(FEATURES.columns, axis=1), FEATURES, check_dtype=False
    )
    assert labels.tolist() == LABELS.tolist()


HARMLESS = {
    "clean": CLEAN,
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "Windows": "\ufeff" + TABLE.to_csv(index=False, quoting=1, lineterminator="\r\n"),
    "spaces": CLEAN.replace(",", " , ").replace("\n", "\xa0\n").replace("k r", "k  r"),
    "accents apart": CLEAN.replace("é", "e\u0301", 3),
    "the label's case": CLEAN.replace("kind", "Kind "),
    "empty rows": f",,,\n{HEADER}\n\n{BODY},,,\n \n",
    "an empty first line": f"\n{CLEAN}",
    "empty columns": plus(notes="").replace(",", ",,"),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "the same, on rows only": HEADER + "\n" + BODY.replace("\n", ",,\n"),
}


@pytest.mark.parametrize("name", HARMLESS)
def test_untidiness_makes_no_difference(name, capsys):
    assert_clean(*read(HARMLESS[name]))
    assert capsys.readouterr().out == ""


MENDED = [  # the file, what the error says, and the options that it leads to
    (BODY, "no header, pass header=None", {"label": 3, "header": None}),
    (f"My pets\n\n{CLEAN}", "title.*skiprows", {"skiprows": 2}),
    (f"My pets,,,\n{CLEAN}", "further down.*skiprows", {"skiprows": 1}),
    (f"{CLEAN}1,2,3,Total\n", "'Total'.*skipfooter=1", {"skipfooter": 1}),
    (f"{HEADER}\ncm,g,,\n{BODY}", "row 1.*drop_unlabelled", {"drop_unlabelled": True}),
    (
        f"{CLEAN}1,2,red,?\n",
        "'kind' holds '\\?'",
        {"na_values": ["?"], "drop_unlabelled": True},
    ),
    (f"{CLEAN}1,5,2,red,cat\n", "more cells.*on_bad_lines", {"on_bad_lines": "skip"}),
    (
        TABLE.to_csv(index=False, sep=";", decimal=","),
        "'size'.*decimal=",
        {"decimal": ","},
    ),
    (
        plus(weight=TABLE.weight.map("{:,}".format)),
        "'weight'.*thousands=",
        {"thousands": ","},
    ),
    (
        plus(
            weight=[f"{w:,}".replace(",", ".") for w in TABLE.weight],
            size=TABLE["size"].map("{:.1f}".format).str.replace(".", ","),
        ),
        "thousands=",
        {"thousands": ".", "decimal": ","},
    ),
    (TABLE.to_csv(index=False, na_rep="?"), "'size' has '\\?'", {"na_values": ["?"]}),
    (
        TABLE.to_csv(index=False, na_rep="#DIV/0!"),
        "'size'.*na_values",
        {"na_values": ["#DIV/0!"]},
    ),
    (
        TABLE.to_csv(index=False, na_rep="inf"),
        "'size'.*infinity",
        {"na_values": ["inf"]},
    ),
    (
        CLEAN.replace("cat", "Cat", 2),
        "'kind'.*case",
        {"converters": {"kind": str.lower}},
    ),
    (
        CLEAN.replace("dark", "DARK", 1),
        "'colour'.*case",
        {"converters": {"colour": str.lower}},
    ),
    (CLEAN.encode("cp1252"), "encoding=", {"encoding": "cp1252"}),
    (gzip.compress(CLEAN.encode()), "not UTF-8", {"compression": "gzip"}),
    (
        plus(account=np.arange(N) ** 2 * 7),
        "'account'.*index_col",
        {"index_col": "account"},
    ),
    (plus(Kind=1).replace("Kind", "kind"), "More than one", {"usecols": range(4)}),
]


@pytest.mark.parametrize(
    ("text", "cause", "options"), MENDED, ids=[m[1] for m in MENDED]
)
def test_an_error_names_its_cause_and_a_remedy_that_works(text, cause, options):
    with pytest.raises(ValueError, match=cause):
        read(text)
    assert_clean(*read(text, **options))


@pytest.mark.parametrize("form", ["${:,}", "{} kg", "{}kg", "{}%", "USD {}", "{:_}"])
def test_the_converter_in_the_error_mends_units_and_symbols(form):
    text = plus(weight=TABLE.weight.map(form.format))
    with pytest.raises(ValueError, match="'weight' has") as error:
        read(text)
    converters = eval(re.search("converters=({.*?})", str(error.value))[1])
    assert_clean(*read(text, converters=converters))


@settings(max_examples=25)
@given(
    st.sampled_from(["?", "-", "n.d.", "#REF!", "<5", "1..2", "two", "about 3"]),
    st.integers(1, N - 1),
    st.sampled_from([2, 5, 10**6]),
)
def test_numbers_never_pass_as_categories(stray, count, spread):
    numbers = np.random.default_rng(count).integers(spread, size=N - count)
    with pytest.raises(ValueError, match="'x' has .* among its numbers"):
        read(plus(x=[*numbers, *[stray] * count]))


@pytest.mark.parametrize(
    ("text", "label", "options", "cause"),
    [
        (BODY, 3, {}, "no header"),
        (BODY, "cat", {}, "no header"),
        (CLEAN, "kind", {"header": None}, "position"),
        (CLEAN, 3, {"header": None}, "leave out header=None"),
        (CLEAN, "breed", {}, "'size', 'weight', 'colour', 'kind'"),
        (CLEAN, "size", {"drop_unlabelled": True}, "measurements"),
        (CLEAN.replace("dog", "cat"), "kind", {}, "two classes"),
        (CLEAN.replace("dog", "None"), "kind", {}, "keep_default_na"),
        (plus(weight=["950", "1.200"] * 20), "kind", {}, "'1.200'.*thousands"),
        (LABELS.to_csv(), "kind", {}, "No feature"),
        ("", "kind", {}, "empty"),
    ],
    ids=range(11),
)
def test_other_causes_are_named(text, label, options, cause):
    with pytest.raises(ValueError, match=cause):
        read(text, label, **options)


LEFT_OUT = {
    "": np.arange(N),
    "n": 1000 - np.arange(N),
    "shuffled": rng.permutation(N) + 1,
    "filtered": np.sort(rng.choice(60, N, replace=False)),
    "PatientID": rng.integers(10**9, size=N // 2).repeat(2),
    "Invoice No.": rng.integers(10**9, size=N),
    "zip": rng.choice(["02139", "94305"], N),
    "tag": [f"P-{i:03}" for i in range(N)],
    "hash": [rng.bytes(4).hex() for _ in range(N)],
    "seen": pd.date_range("2020-01-01", periods=4).repeat(10).strftime("%d.%m.%Y"),
    "barks": LABELS.map({"cat": "no", "dog": "yes"}),
    "class_number": LABELS.map({"cat": 7, "dog": 3}),
}


@pytest.mark.parametrize("heading", LEFT_OUT)
def test_what_would_mislead_is_left_out_aloud_unless_declared(heading, capsys):
    text, shown = plus(**{heading: LEFT_OUT[heading]}), heading or "Unnamed: 4"
    assert_clean(*read(text))
    assert capsys.readouterr().out.startswith(f"Left out {shown!r}")
    assert shown in read(text, dtype={shown: str})[0]


KEPT = {
    "income": rng.choice(90_000, N, replace=False),
    "paid": rng.integers(9, size=N),
    "age": np.sort(rng.integers(20, 60, N)),
    "height": np.sort(rng.normal(size=N).round(3)),
    "room number": rng.integers(1, 6, N),
    "class": rng.choice(["1st", "2nd", "3rd"], N),
    "grade": rng.choice(["A1", "B2", "C3", "4"], N),
    "band": rng.choice(["10-19", "20-29"], N),
}


@pytest.mark.parametrize("heading", KEPT)
def test_a_real_feature_is_kept(heading):
    features, _ = read(plus(**{heading: KEPT[heading]}))
    assert features[heading].tolist() == KEPT[heading].tolist()


def test_a_sorted_feature_is_kept_if_the_labels_are_not_sorted_with_it():
    assert "price" in read(plus(price=np.arange(N) ** 2, kind=["a", "b"] * 20))[0]


def test_dates_become_days_and_booleans_categories():
    text = "day,ok,kind\n31/01/2020,True,1\n02/02/2020,,0\n,False,1\n"
    features, labels = read(text, parse_dates=["day"], dayfirst=True)
    expected = pd.DataFrame({"day": [0, 2, np.nan], "ok": ["True", np.nan, "False"]})
    pd.testing.assert_frame_equal(features, expected, check_dtype=False)
    assert labels.tolist() == [1, 0, 1]


def test_a_path_a_stream_and_repeated_headings(tmp_path):
    (path := tmp_path / "pets.csv").write_text(CLEAN, "utf-8")
    assert_clean(*read_table(path, -1))
    assert_clean(*read_table(StringIO(CLEAN.replace("weight", "size ")), "kind"))


@pytest.mark.parametrize(
    "serial",
    [np.arange(N) // 2, np.r_[np.nan, 10 * np.arange(1, N)], np.r_[1:21, 1001:1021]],
    ids=["two rows each", "a gap", "a block for each class"],
)
def test_numbers_dealt_out_by_class_are_queried_in_any_order(serial):
    shuffled = TABLE.assign(subject=serial).sample(frac=1, random_state=0)
    with pytest.raises(ValueError, match="index_col='subject'"):
        read(shuffled.to_csv(index=False))


def test_a_saved_index_is_left_out_though_rows_repeat():
    repeated = pd.concat([TABLE, TABLE[::4]]).sort_index()
    assert list(read(repeated.to_csv())[0]) == list(FEATURES)


@pytest.mark.parametrize(
    "cells",
    [
        ["1", "2", "?", "#DIV/0!", "#VALUE!"],
        ["0.1", "0.2", "0.3", "≤0.05", "≥1.0"],
        ["Rs 200", "Rs 1100", "Rs 35"],
        ["1 g", "5 g", "4 kg", "2 kg", "3 lb", "7 lb"],
    ],
)
def test_a_few_dressed_numbers_do_not_pass_as_categories(cells):
    with pytest.raises(ValueError, match="'amount' has .* among its numbers"):
        read(plus(amount=np.resize(cells, N)))


@pytest.mark.parametrize("first", ["1,1,1", "5,6,1.0"])
def test_a_first_row_of_numbers_is_not_taken_for_a_header(first):
    with pytest.raises(ValueError, match="header=None"):
        read(f"{first}\n0,2,0\n1,0,0\n0,1,1\n", 2)
