"""Run posts behind the preview, so that a save never waits for a run."""

import json
import os
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil

import scripts.execute  # noqa: F401  (now, and not when a run is waiting)
from scripts import inputs
from scripts.posts import Fault, post_files
from scripts.preview import REQUESTS, UNCONFIRMED, write_status
from scripts.refresh import confirm, plain_endings, say, version

SETTINGS = Path("_quarto.yml")


class Overtaken(Exception):
    """The author has turned to another post."""


class Watcher:
    """Confirms the posts that were rendered, newest first, until the preview ends."""

    def __init__(self, preview: psutil.Process) -> None:
        self.preview = preview
        self.waiting: dict[Path, str] = {}  # the version that each post's page shows
        self.latest: tuple[Path, str] | None = None
        self.files, self.pages = _data_files(), _pages()

    def serve(self) -> None:
        while True:
            self.take_requests()
            if self.waiting:
                with suppress(Overtaken):
                    self.confirm(next(reversed(self.waiting)))
            else:
                start = time.monotonic()
                self.look_for_edits()
                time.sleep(max(0.1, 5 * (time.monotonic() - start)))

    def take_requests(self) -> None:
        if not self.preview.is_running() or self.preview.status() == "zombie":
            sys.exit()
        for request in sorted(REQUESTS.glob("[!.]*"), key=os.path.getmtime):
            name, shown = json.loads(request.read_bytes())
            request.unlink()
            self.latest = Path(name), shown
            self.waiting.pop(Path(name), None)
            self.waiting[Path(name)] = shown

    def look_for_edits(self) -> None:
        before, self.files = self.files, _data_files()
        edited = {name for name, _ in before.items() ^ self.files.items()}
        if edited and self.latest:
            self.waiting.update([self.latest])
        pages, self.pages = self.pages, _pages()
        # Quarto itself watches src/, and the pages that were there when it started.
        if self.pages - pages or not all(name.startswith("src/") for name in edited):
            _reload()

    def confirm(self, path: Path) -> None:
        def report(message: str) -> None:
            say(message)
            write_status(path, message=f"{UNCONFIRMED} {message}")

        def poll() -> None:
            self.take_requests()
            if next(reversed(self.waiting)) != path:
                raise Overtaken

        try:
            post = confirm(path, report, poll)
            write_status(path, confirmed=(now := version(post)))
            rewritten = path.read_bytes() != post.saved  # which Quarto sees for itself
            if now != self.waiting[path] and not rewritten:
                _reload()
            if self.latest and self.latest[0] == path:
                self.latest = path, now
        except (Fault, OSError) as fault:
            say(str(fault))
            write_status(path, message=str(fault), fault=True)
            self.files = (
                _data_files()
            )  # what the run itself wrote is no reason to retry
        del self.waiting[path]


def _data_files() -> dict[str, str]:
    files = inputs.project_files(Path.cwd())
    return inputs.digests(
        Path.cwd(), [f for f in files if not inputs.is_presentation(f)]
    )


def _pages() -> set[Path]:
    return {*Path().glob("*.qmd"), *post_files()}


def _reload() -> None:
    """When its settings seem to change, Quarto renders the open page again."""
    moment = max(
        time.time(), SETTINGS.stat().st_mtime + 1
    )  # Quarto counts whole seconds
    os.utime(SETTINGS, (moment, moment))


if __name__ == "__main__":
    with plain_endings(), suppress(KeyboardInterrupt, psutil.NoSuchProcess):
        os.environ.setdefault("OMP_NUM_THREADS", "1")  # leave a core for Quarto
        Watcher(psutil.Process(int(sys.argv[1]))).serve()
