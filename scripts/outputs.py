"""Which of a cell's outputs are results, and when two runs count as the same."""

import base64
import difflib
import io
import re
from itertools import groupby, zip_longest

from scripts.posts import Output, Part, text

# Another processor's rounding shades an edge a little, or flips a pixel or two. A real
# edit changes dozens of pixels outright (a marker, a digit) or many faintly (a band).
TOLERANCES = {24: 6, 2: 200}  # levels out of 255: how many pixels may differ by more
PICTURES = ("image/png", "image/jpeg")
MARKUP = ("text/html", "image/svg+xml")
WIDGET = "application/vnd.jupyter.widget-view+json"  # nothing without its kernel


def visible(part: Part, outputs: list[Output]) -> list[Output]:
    """The outputs as a reader sees them, however the streams were flushed."""
    if not part.options["eval"]:
        return []
    if not part.options["warning"]:
        outputs = [output for output in outputs if output.get("name") != "stderr"]
    seen: list[Output] = []
    for stream, group in groupby(outputs, lambda output: output.get("name")):
        if stream:
            lines = "".join(text(output["text"]) for output in group).split("\n")
            printed = "\n".join(map(_overwritten, lines))
            seen.append({"output_type": "stream", "name": stream, "text": printed})
        else:
            seen += map(_portable, group)
    return seen


def difference(part: Part, fresh: list[Output]) -> str | None:
    """The first way in which the stored outputs differ from a run's, in words."""
    before, after = (_contents(visible(part, o)) for o in (part.outputs, fresh))
    pairs = zip_longest(before, after, fillvalue=("nothing", ""))
    for (kind, old), (new_kind, new) in pairs:
        if kind != new_kind:
            return f"{kind} is stored where the code now gives {new_kind}"
        if old == new:
            continue
        if kind in PICTURES:
            if change := _picture_change(old, new):
                return f"the figure changed: {change}"
        elif (was := _steady(kind, old)) != (now := _steady(kind, new)):
            lines = difflib.unified_diff(was, now, "stored", "now", lineterm="")
            return "\n".join([f"the {kind} output changed", *lines])[:3000]
    return None


def _overwritten(line: str) -> str:
    """What is left of a line once each carriage return has typed over it."""
    pieces, length = [], 0
    for piece in reversed(line.split("\r")):
        pieces.append(piece[length:])
        length = max(length, len(piece))
    return "".join(pieces)


def _portable(output: Output) -> Output:
    if output["output_type"] == "error":  # the frames above hold this machine's paths
        return output | {"traceback": [f"{output['ename']}: {output['evalue']}"]}
    return output | {"data": {k: v for k, v in output["data"].items() if k != WIDGET}}


def _contents(outputs: list[Output]) -> list[tuple[str, str]]:
    contents = []
    for output in outputs:
        if output["output_type"] == "stream":
            contents.append((output["name"], output["text"]))
        elif output["output_type"] == "error":
            contents.append(("an error", output["traceback"][0]))
        else:
            contents += sorted((kind, text(v)) for kind, v in output["data"].items())
    return contents


def _steady(kind: str, content: str) -> list[str]:
    """Its lines, without the addresses, ids and dates that each run draws anew."""
    content = re.sub(r" at 0x[0-9a-f]{6,}", " at an address", content)
    if kind in MARKUP:
        content = re.sub(r"<dc:date>[^<]*", "<dc:date>", content)
        ids = dict.fromkeys(
            re.findall(r"""\bid=["']((?=[\d-]*[A-Za-z_])[\w-]{7,})""", content)
        )
        plain = {name: f"id{number}" for number, name in enumerate(ids)}
        content = re.sub(r"[\w-]+", lambda word: plain.get(word[0], word[0]), content)
    return content.split("\n")


def _picture_change(old: str, new: str) -> str | None:
    import numpy as np  # only here, so that a save does not wait for them to load
    from PIL import Image

    before, after = (
        np.asarray(Image.open(io.BytesIO(base64.b64decode(code))).convert("RGBA"), int)
        for code in (old, new)
    )
    if before.shape != after.shape:
        return f"its size went from {before.shape[1::-1]} to {after.shape[1::-1]}"
    change = np.abs(before - after).max(axis=2)
    for levels, allowed in TOLERANCES.items():
        if (pixels := (change > levels).sum()) > allowed:
            return f"{pixels} pixels differ"
    return None
