"""Keep each post's stored results equal to those of a run.

A post's stamp, in .stamps/, holds what its last run started from, and what it gave.
While the start is unchanged the stamp confirms the results, and nothing need be run.
"""

import fcntl
import json
import shutil
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from time import monotonic
from typing import Any

from scripts import inputs
from scripts.outputs import difference, visible
from scripts.posts import Fault, Output, Part, Post, all_posts

ATTEMPTS = 3
SLOW_SECONDS = 5  # a cell is named after this long, and again each time it doubles

Results = list[list[Output]]  # one list for each part of a post
Report = Callable[[str], None]


class Superseded(Exception):
    """A newer save has made this run pointless."""


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def confirm(
    path: Path, report: Report = say, poll: Callable[[], None] | None = None
) -> Post:
    """The post with confirmed results, after a run if that is what it takes."""
    attempts = 0
    while not adopt_results(post := Post(path)):
        with turn(post):
            if adopt_results(post := Post(path)):  # by whoever had the turn before
                break
            if attempts == ATTEMPTS:
                raise Fault(
                    f"{post}: a file changed during each of {ATTEMPTS} runs. If its "
                    f"cells write files, put them in {inputs.GENERATED}/ beside it."
                )
            with suppress(Superseded):
                run(post, report, poll)
                attempts += 1
    return post


def run(
    post: Post,
    report: Report = say,
    poll: Callable[[], None] | None = None,
    kernel: AbstractContextManager[Any] | None = None,
) -> Results:
    """Run the post and stamp it. `poll` is called often, and may raise to stop that."""
    start, code = inputs.inputs(post), inputs.code(post)
    _write_stamp(post, _read_stamp(post) | {"inputs": None})
    shutil.rmtree(post.folder / inputs.GENERATED, ignore_errors=True)
    named: dict[str, float] = {}
    looked = monotonic()

    def tick(part: Part, seconds: float) -> None:
        nonlocal looked
        if seconds > named.get(part.name, SLOW_SECONDS):
            named[part.name] = 2 * seconds
            report(f"{post}, {part.name}: still running after {seconds:.0f} s")
        if monotonic() > looked + 0.3:
            if poll:
                poll()
            now = Post(post.path)
            if inputs.code(post if now.saved == post.saved else now) != code:
                raise Superseded
            looked = monotonic()

    results: Results = []
    if post.parts:
        from scripts.execute import execute, fresh_kernel  # slow to import

        report(f"Running {post}")
        with kernel or fresh_kernel(post) as running:
            results = execute(post, running, tick)
    # Keep a stored output that is as good as the new one, so that they compare quickly.
    kept = [
        [part.key, fresh if difference(part, fresh) or not fresh else part.outputs]
        for part, fresh in zip(post.parts, results, strict=True)
    ]
    stamp = {"inputs": start, "generated": inputs.generated(post), "results": kept}
    _write_stamp(post, stamp)
    return results


def adopt_results(post: Post) -> bool:
    """If the stamp holds, put its results in the post, and its file if they differ."""
    stamp = _read_stamp(post)
    if stamp.get("inputs") != inputs.inputs(post):
        return False
    if stamp["generated"] != inputs.generated(post):
        return False
    changed = False
    for part, (_, outputs) in zip(post.parts, stamp["results"], strict=True):
        if difference(part, outputs):
            part.outputs, changed = outputs, True
    if not changed or post.path.suffix != ".ipynb":
        return True
    content = json.dumps(post.notebook, indent=1, sort_keys=True, ensure_ascii=False)
    if post.path.read_bytes() != post.saved:
        return False  # saved meanwhile: the author's words come first
    inputs.write_whole(post.path, f"{content}\n".encode())
    return True


def recall_results(post: Post) -> None:
    """Give each part with no stored outputs those that the same code last gave."""
    last = dict(_read_stamp(post).get("results", []))
    for part in post.parts:
        part.outputs = part.outputs or last.get(part.key, [])


def version(post: Post) -> str:
    """Equal for two readings of a post just when they show the same results."""
    shown = [visible(part, part.outputs) for part in post.parts]
    return inputs.digest([inputs.inputs(post), inputs.generated(post), shown])


@contextmanager
def turn(post: Post) -> Iterator[None]:
    """One run of a post at a time, since each empties its generated files."""
    _stamp_file(post).parent.mkdir(parents=True, exist_ok=True)
    with open(f"{_stamp_file(post)}.lock", "w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            say(f"Waiting for another run of {post}")
            fcntl.flock(lock, fcntl.LOCK_EX)
        yield


@contextmanager
def plain_endings() -> Iterator[None]:
    """End a script with the fault or the interruption in words, not a traceback."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    except Fault as fault:
        sys.exit(str(fault))
    except KeyboardInterrupt as where:
        sys.exit(f"Stopped{where}. No post was left half written.")


def _stamp_file(post: Post) -> Path:
    return post.root / inputs.STAMPS / "runs" / f"{post.name}.json"


def _read_stamp(post: Post) -> dict[str, Any]:
    file = _stamp_file(post)
    return json.loads(file.read_bytes()) if file.exists() else {}


def _write_stamp(post: Post, stamp: dict[str, Any]) -> None:
    inputs.write_whole(_stamp_file(post), json.dumps(stamp).encode())


if __name__ == "__main__":
    with plain_endings():
        for post in all_posts():
            if not post.draft:
                _stamp_file(post).unlink(missing_ok=True)
                confirm(post.path)
