"""A progress bar for long fits, shown only where somebody can see it."""

import sys

from tqdm import tqdm

QUIET_SECONDS = 2.0  # before the bar appears


def progress_bar(epochs: int) -> tqdm:
    return tqdm(
        total=epochs,
        unit="epoch",
        unit_scale=True,
        delay=QUIET_SECONDS,
        leave=False,
        disable=not _someone_is_watching(),
    )


def _someone_is_watching() -> bool:
    """True in a terminal or a live notebook, false if a program runs the notebook."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    if kernel := getattr(shell, "kernel", None):
        return bool(kernel.get_parent().get("content", {}).get("allow_stdin"))
    return sys.stderr is not None and sys.stderr.isatty()
