"""A reader's CSV file as features and labels, or else an error that says what to do."""

import csv
import re
import warnings
from io import StringIO
from typing import Any
from unicodedata import normalize

import pandas as pd

from perceptron_lab.columns import (
    FEW_ROWS,
    UNKNOWN,
    as_feature,
    reason_to_leave_out,
    refuse_giveaway,
    refuse_infinity,
    refuse_mixed_case,
    refuse_numbers_as_text,
)

# pandas reads in three stages, so that the cells can be tidied before they are typed.
# These options find the lines, and these the cells. All others go to the last stage.
LINES = {"encoding", "encoding_errors", "compression", "storage_options"}
LINES |= {"skiprows", "lineterminator"}
CELLS = {"sep", "delimiter", "dialect", "on_bad_lines", "skipinitialspace", "comment"}
CELLS |= {"quotechar", "quoting", "doublequote", "escapechar", "skipfooter"}
AS_TEXT = {"header": None, "dtype": str, "na_filter": False}

TITLE = "If a title stands above the header, pass skiprows= the number of its lines."
NO_HEADER = "If there is no header, pass header=None and the label's position, from 0."
SEPARATOR = 'If the separator was mistaken, name it, as in sep=";".'


def read_table(
    file: Any, label: str | int, *, drop_unlabelled: bool = False, **options: Any
) -> tuple[pd.DataFrame, pd.Series]:
    r"""The features, each numbers or text, and the labels from the column named.

    `label` is a heading or a position, and `options` are those of `pandas.read_csv`.
    A column that would mislead a model is left out, with a printed line that says so,
    unless `dtype` names it.

    >>> file = StringIO("id,size,Kind \n7,1.5,cat\n3,9.0,dog\n")
    >>> features, labels = read_table(file, "kind")
    Left out 'id': an identifier.
    >>> list(features), list(labels)
    (['size'], ['cat', 'dog'])
    """
    text = _read_lines(file, {key: options.pop(key) for key in LINES & set(options)})
    cells = _split(text, {key: options.pop(key) for key in CELLS & set(options)})
    if "decimal" not in options and "thousands" not in options:
        _refuse_points_between_thousands(cells)
    table = _parse(cells, options)
    name = _find_label(table, label)
    header = options.get("header", None if "names" in options else 0)
    if "header" not in options and header is not None:
        _refuse_data_as_header(table[name])
    if drop_unlabelled:  # parse again, as those rows may have made numbers into text
        unlabelled = table.index[table[name].isna()] + (
            0 if header is None else header + 1
        )
        table = _parse(cells.drop(cells.index[unlabelled]), options)
    declared = options["dtype"] if isinstance(options.get("dtype"), dict) else {}
    labels = _as_labels(table.pop(name), trusted=name in declared)

    features = {}
    for heading, column in table.dropna(axis="columns", how="all").items():
        if heading not in declared:
            refuse_infinity(column)
            if reason := reason_to_leave_out(column, labels):
                print(f"Left out {heading!r}: {reason}.")
                continue
            refuse_numbers_as_text(column)
            refuse_mixed_case(column)
            refuse_giveaway(column, labels)
        features[heading] = as_feature(column)
    if not features:
        raise ValueError(
            "No feature is left. To keep a column, name it, as in dtype={'x': float}."
        )
    return pd.DataFrame(features), labels


def _read_lines(file: Any, options: dict[str, Any]) -> str:
    """The text without its blank lines, in which pandas could not see a separator."""
    whole = {"sep": "\a", "quoting": csv.QUOTE_NONE, "usecols": [0]}  # no file has \a
    try:
        lines = pd.read_csv(file, **AS_TEXT | whole | options)
    except UnicodeError as error:
        raise ValueError(
            'The file is not UTF-8 text. Name its encoding, as in encoding="cp1252" '
            'or encoding="utf-16". Save a spreadsheet as CSV first.'
        ) from error
    except pd.errors.EmptyDataError as error:
        raise ValueError("The file is empty.") from error
    return "\n".join(lines[0])


def _split(text: str, options: dict[str, Any]) -> pd.DataFrame:
    """Every cell as text, without stray spaces, empty rows or trailing separators."""
    usual: dict[str, Any] = {
        "skipinitialspace": True,
        "on_bad_lines": _without_empty_tail,
    }
    if not {"sep", "delimiter", "dialect"} & set(options):
        usual["sep"] = None  # pandas works it out from the first line
    try:
        with warnings.catch_warnings():
            if "on_bad_lines" not in options:  # pandas would only warn of lost cells
                warnings.simplefilter("error", pd.errors.ParserWarning)
            cells = pd.read_csv(
                StringIO(text), engine="python", **AS_TEXT | usual | options
            )
    except (pd.errors.ParserWarning, pd.errors.ParserError, csv.Error) as error:
        raise ValueError(
            f"A line has more cells than the first, or an open quote. {TITLE} "
            f"{SEPARATOR} A cell that holds the separator, as with a decimal comma, "
            'needs quotes; on_bad_lines="warn" lists such lines and leaves them out.'
        ) from error
    cells = cells.fillna("").map(lambda cell: " ".join(normalize("NFC", cell).split()))
    filled = cells != ""
    width = len(_without_empty_tail(filled.any().tolist()))
    return cells.loc[filled.any(axis="columns")].iloc[:, :width]


def _without_empty_tail(cells: list) -> list:
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _refuse_points_between_thousands(cells: pd.DataFrame) -> None:
    """Or else 1.200 would pass for less than 950."""
    for _, column in cells.items():
        values = column[1:][column[1:] != ""].drop_duplicates()
        pointed = values[values.str.fullmatch(r"-?[1-9]\d{0,2}\.\d{3}")]
        plain = values[values.str.fullmatch(r"-?\d{1,3}")]
        all_fit = len(pointed) + len(plain) == len(values)
        if all_fit and len(pointed) and (plain.str.len() > 2).any():
            raise ValueError(
                f"Column {column.iloc[0]!r} has {pointed.iloc[0]!r}. If its point is "
                'between thousands, pass thousands=".", decimal=",". If it is a '
                'decimal point, pass decimal=".".'
            )


def _parse(cells: pd.DataFrame, options: dict[str, Any]) -> pd.DataFrame:
    text = cells.to_csv(header=False, index=False)
    table = pd.read_csv(StringIO(text), **{"low_memory": False} | options)
    return table.replace("", None).reset_index(drop=True)  # a converter leaves ""


def _find_label(table: pd.DataFrame, label: str | int) -> Any:
    """The label column's heading."""
    wanted = str(label).strip()
    found = [name for name in table if str(name) == wanted]
    found = found or [name for name in table if str(name).lower() == wanted.lower()]
    width = len(table.columns)
    if not found and isinstance(label, int) and -width <= label < width:
        found = [table.columns[label]]
    if found:
        # pandas renames the second of two equal headings in this way.
        rivals = [name for name in table if name in found or name == f"{found[0]}.1"]
        if all(table[name].equals(table[found[0]]) for name in rivals):
            return found[0]
        raise ValueError(
            f"More than one column is headed {label!r}. Choose by position with "
            "usecols=[...], or rename them all with header=0, names=[...]."
        )
    top = table.head(20).to_csv(index=False, header=False).casefold()
    if table.columns.dtype.kind == "i":
        advice = "With header=None, the label is a position, counted from 0."
    elif isinstance(label, str) and wanted.casefold() in top:
        advice = f"It comes further down. {TITLE}"
    else:
        advice = f"{NO_HEADER} {TITLE} {SEPARATOR}"
    shown = ", ".join(map(repr, table.columns[:20])) + ", ..." * (width > 20)
    raise ValueError(f"No column is headed {label!r} (only {shown}). {advice}")


def _refuse_data_as_header(labels: pd.Series) -> None:
    # pandas spells a repeated heading 1 as 1.2, and a file may spell that label as 1.0.
    heading, *values = (
        re.sub(r"\.\d+$", "", str(v)) for v in [labels.name, *labels.unique()]
    )
    if heading in values:
        raise ValueError(
            f"The heading {labels.name!r} is also one of the labels. {NO_HEADER} If "
            "the header comes again further down, leave it out with skiprows=[...]. "
            "If all is as it should be, pass header=0."
        )


def _as_labels(labels: pd.Series, trusted: bool) -> pd.Series:
    name = labels.name
    if labels.isna().any():
        raise ValueError(
            f"The label {name!r} is missing in {labels.isna().sum()} of the rows, "
            f"first in data row {labels.isna().argmax() + 1}. To leave them out, pass "
            'drop_unlabelled=True. If "None" or "NA" is a class, pass '
            'keep_default_na=False, na_values=[""].'
        )
    labels = labels.infer_objects()
    if labels.nunique() < 2:
        raise ValueError(
            f"The label {name!r} needs two classes or more, not {set(labels)}."
        )
    if trusted:
        return labels
    trust = f"If all is as it should be, pass dtype={{{name!r}: str}}."
    if labels.dtype.kind == "f" and (labels % 1 != 0).any():
        raise ValueError(f"The label {name!r} holds measurements, not classes. {trust}")
    if marks := [v for v in labels.unique() if re.fullmatch(UNKNOWN, str(v))]:
        raise ValueError(
            f"The label {name!r} holds {marks[0]!r}. If that means unknown, pass "
            f"na_values={marks}, drop_unlabelled=True. {trust}"
        )
    refuse_mixed_case(labels)
    alone = ~labels.duplicated(keep=False)
    for end, place in (("first", 0), ("last", -1)):
        if len(labels) >= FEW_ROWS and alone.iloc[place]:
            raise ValueError(
                f"Only the {end} row has the label {str(labels.iloc[place])!r}. "
                "If it is a total, pass skipfooter=1; if a line of units, "
                "skiprows=[1]; if the header, leave out header=None. "
                f"{TITLE} {trust}"
            )
    return labels.astype(int) if labels.dtype.kind == "f" else labels
