"""What one column of a reader's table holds, and whether a model should see it."""

import re

import numpy as np
import pandas as pd

FEW_ROWS = 10  # in fewer than this, any pattern could be chance
# Headings, in lower-case words. The second kind counts only if the values all differ.
IDENTIFIER = r"^id\b|\b(id|uuid|guid|identifier|(zip|post|postal) ?code|zip)$"
SERIAL = r"\b(idx|row|no|nr|number|serial|key|code)$|id$|^(index|)$"
UNKNOWN = r"\?|#[A-Z/0]+[!?]"  # a question mark, or a spreadsheet's error
MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
DATES = [r"\d{1,4}[-/.]\d\d?[-/.]\d{1,4}", r"\d\d?:\d\d"]
DATES += [rf"\d\d?[- ]{MONTH}[- ]\d+", rf"{MONTH} \d\d?, \d+"]
DATE = f"(?i)({'|'.join(DATES)})([ t:].*)?"
# A number as people dress it: 1,5 or $1,200 or (3) or 12 % or 5 kg. Captures a unit.
NUMBER = (
    r"^(?:[A-Z]{3} |[A-Z]{1,2}\$|Rs\.?)?[-+−–(<>≤≥≈~'$€£¥₹\s]*[.,]?\d[\d.,'’_\s]*+"
    r"(?:[eE][-+]?\d+)?[-)%$€£*\s]*+(\D*)$"
)


def reason_to_leave_out(column: pd.Series, labels: pd.Series) -> str | None:
    values, heading = column.dropna(), _words(column.name)
    texts, distinct = _texts(values), values.nunique()
    whole = values.dtype.kind in "iuf" and (values % 1 == 0).all()
    all_differ = whole and distinct > max(2, 0.95 * len(values))  # but a few repeats
    saved_index = whole and heading == "unnamed 0"
    if saved_index or all_differ and _is_numbering(values):
        return "row numbers"
    if re.search(IDENTIFIER, heading) and (whole or len(texts)):
        return "an identifier"
    if re.search(SERIAL, heading) and all_differ:
        return "an identifier"
    if texts.str.fullmatch(DATE).sum() > distinct / 2:
        return "dates, unless in parse_dates"
    mostly_differ = distinct > max(len(values) / 2, FEW_ROWS)
    if len(texts) and (mostly_differ or distinct == len(column) > 4):
        return None if _are_numbers(texts) else "names or identifiers"
    if _repeats(values, labels):
        return "it repeats the label"
    return None


def as_feature(column: pd.Series) -> pd.Series:
    """The column as numbers or as text, with NaN in its gaps. Dates become days."""
    if column.dtype.kind == "M":
        return (column - column.min()) / pd.Timedelta(days=1)
    if column.dtype.kind not in "iuf":
        return column.astype(object).map(str, na_action="ignore").fillna(np.nan)
    return column


def refuse_infinity(column: pd.Series) -> None:
    if column.dtype.kind == "f" and np.isinf(column).any():
        raise ValueError(
            f"Column {column.name!r} holds infinity. To read it as a gap, pass "
            'na_values=["inf", "-inf"], spelled as in the file.'
        )


def refuse_numbers_as_text(column: pd.Series) -> None:
    texts, name = _texts(column), column.name
    if not _are_numbers(texts):
        return
    odd = texts[pd.to_numeric(texts, errors="coerce").isna()]
    commas = odd[odd.str.fullmatch(r"[-+]?[\d.]*,[\d,.]+([eE].*)?")]
    dressed = odd[odd.str.match(NUMBER)]
    if len(commas):
        example = commas.iloc[0]
        remedy = (
            'For decimal commas, pass decimal=",", with thousands="." if need be. '
            'For commas between thousands, pass thousands=",".'
        )
    elif len(dressed) or not len(odd):
        example = [*dressed, *texts][0]
        remedy = (
            f"To keep only digits, points and minus signs, pass converters={{{name!r}: "
            r"""lambda cell: float(re.sub(r"[^\d.-]", "", cell) or "nan")}."""
        )
    else:
        example = odd.iloc[0]
        remedy = f"If such cells are gaps, pass na_values={odd.head(9).tolist()}."
    raise ValueError(
        f"Column {name!r} has {example!r} among its numbers. {remedy} "
        f"If they are categories, pass dtype={{{name!r}: str}}."
    )


def refuse_mixed_case(column: pd.Series) -> None:
    texts, name = _texts(column), column.name
    folded = texts.str.normalize("NFKC").str.casefold().str.rstrip(".")
    if folded.duplicated().any():
        alike = texts[folded == folded[folded.duplicated()].iloc[0]].tolist()
        raise ValueError(
            f"Column {name!r} has {alike}, which differ only in case or the like. If "
            f"they are one, respell them or pass converters={{{name!r}: str.lower}}; "
            f"if not, pass dtype={{{name!r}: str}}."
        )


def refuse_giveaway(column: pd.Series, labels: pd.Series) -> None:
    """Serial numbers dealt out class by class would seem a perfect feature."""
    values = column.dropna()
    if values.dtype.kind not in "iuf" or (values % 1 != 0).any():
        return
    # A measurement repeats at random. A serial does so seldom, or evenly.
    repeats = values.value_counts()
    serial = len(repeats) > 0.8 * len(values) or repeats.nunique() == 1
    if not serial or len(repeats) < FEW_ROWS:
        return
    ranges = values.groupby(labels).agg(["min", "max"]).sort_values("min").to_numpy()
    if len(ranges) > 1 and (ranges[1:, 0] >= ranges[:-1, 1]).all():
        name = column.name
        raise ValueError(
            f"Column {name!r} runs in order of the labels, so it gives them away. "
            f"If it is an identifier, pass index_col={name!r}; if it is a "
            f"measurement, dtype={{{name!r}: float}}."
        )


def _words(heading: object) -> str:
    """'PassengerId' and 'passenger_id' are both 'passenger id'."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", str(heading))
    return " ".join(re.findall(r"[^\W_]+", spaced)).casefold()


def _texts(column: pd.Series) -> pd.Series:
    """The distinct values of a column of text; none, of any other."""
    distinct = column.dropna().unique() if column.dtype.kind == "O" else []
    return pd.Series([str(value) for value in distinct], dtype=object)


def _are_numbers(texts: pd.Series) -> bool:
    """Whether, marks for gaps aside, they are mostly numbers, bare or with units."""
    texts = texts[~texts.str.fullmatch(UNKNOWN)]
    units = texts.str.extract(NUMBER)[0].value_counts()
    bare = units.pop("") if "" in units else 0
    # Several units pass only after a space: 4 kg and 3 lb, but not seats 4A and 3B.
    several = texts.str.contains(r"\d \D").any()
    numbers = bare + units[units > 1].iloc[: None if several else 1].sum()
    # A few stray words leave it a column of numbers. Many codes, such as "B12", do not.
    codes = texts.str.contains(r"[1-9]").sum() - numbers
    return codes <= max(1, numbers / 10) and numbers >= min(len(texts) / 2, 5) > 0


def _is_numbering(values: pd.Series) -> bool:
    """Whether distinct whole numbers lie too close to have all differed by chance."""
    n, span = len(values), float(values.max()) - float(values.min()) + 1
    if n < FEW_ROWS:
        return span == n and values.is_monotonic_increasing and values.min() <= 1
    return span <= max(n, n * n / 20)  # chance would give ten repeats or more


def _repeats(values: pd.Series, labels: pd.Series) -> bool:
    """Whether the values are the labels under other names."""
    if (
        len(values) < max(FEW_ROWS, len(labels) / 2)
        or values.nunique() != labels.nunique()
    ):
        return False
    pairs = pd.DataFrame(
        {"value": values, "label": labels[values.index]}
    ).drop_duplicates()
    return len(pairs) == pairs["label"].nunique() == labels.nunique()
