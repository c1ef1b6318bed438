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
from scripts.preview import RENDERING, REQUESTS, UNCONFIRMED, write_status
from scripts.refresh import confirm, plain_endings, say, version

SETTINGS = Path("_quarto.yml")
PATIENCE_SECONDS = 0.8  # for Quarto to notice a save, or a browser to load a page


class Overtaken(Exception):
    """The author has turned to another post."""


class Watcher:
    """Confirms the posts that were rendered, newest first, until the preview ends."""

    def __init__(self, preview: psutil.Process) -> None:
        self.preview = preview
        self.shown: dict[Path, dict[str, str]] = {}  # each page's request, newest last
        self.waiting: set[Path] = set()
        self.files, self.pages = _data_files(), _pages()
        self.reload_wanted = False
        self.last_in_order = self.hold_until = time.monotonic()

    def serve(self) -> None:
        while True:
            start = time.monotonic()
            if (path := self.next_post()) and not self.page_comes_first():
                with suppress(Overtaken):
                    self.confirm(path)
            else:
                self.look_for_edits()
                time.sleep(max(0.1, 5 * (time.monotonic() - start)))

    def page_comes_first(self) -> bool:
        """A run would slow down the render that asked for it, and the page's load."""
        now = time.monotonic()
        if not RENDERING.exists():
            self.hold_until = min(self.hold_until, now + PATIENCE_SECONDS)
        return now < self.hold_until

    def next_post(self) -> Path | None:
        """Also does what cannot wait for the end of a run."""
        if not self.preview.is_running() or self.preview.status() == "zombie":
            sys.exit()
        for file in sorted(REQUESTS.glob("[!.]*"), key=os.path.getmtime):
            request = json.loads(file.read_bytes())
            file.unlink()
            path = Path(request["post"]).absolute()
            self.shown.pop(path, None)
            self.shown[path] = request
            self.waiting.add(path)
            self.hold_until = time.monotonic() + 5  # a failed render never ends
        self.reload_if_behind()
        return next((p for p in reversed(self.shown) if p in self.waiting), None)

    def reload_if_behind(self) -> None:
        """Quarto overlooks what changes while it renders, so wait until it is idle."""
        saved = inputs.digests(Path.cwd(), list(self.shown))
        pages = self.shown.values()
        missed = any(saved.get(page["post"], "") != page["saved"] for page in pages)
        if RENDERING.exists() or not (missed or self.reload_wanted):
            self.last_in_order = time.monotonic()
        elif time.monotonic() > self.last_in_order + PATIENCE_SECONDS:
            # When its settings seem to change, Quarto renders the open page again.
            moment = max(time.time(), SETTINGS.stat().st_mtime + 1)  # in whole seconds
            os.utime(SETTINGS, (moment, moment))
            self.reload_wanted = False
            for page in pages:
                page["saved"] = saved.get(page["post"], "")

    def look_for_edits(self) -> None:
        before, self.files = self.files, _data_files()
        edited = {name for name, _ in before.items() ^ self.files.items()}
        if edited:
            self.waiting.update(list(self.shown)[-1:])
        pages, self.pages = self.pages, _pages()
        # Quarto itself watches src/, and the pages that were there when it started.
        if self.pages != pages or not all(name.startswith("src/") for name in edited):
            self.reload_wanted = True

    def confirm(self, path: Path) -> None:
        def report(message: str) -> None:
            say(message)
            write_status(path, message=f"{UNCONFIRMED} {message}")

        def poll() -> None:
            if self.next_post() != path:
                raise Overtaken

        try:
            post = confirm(path, report, poll)
            write_status(path, confirmed=(now := version(post)))
            rewritten = path.read_bytes() != post.saved  # which counts as a save
            self.reload_wanted |= now != self.shown[path]["version"] and not rewritten
        except (Fault, OSError) as fault:
            say(str(fault))
            write_status(path, message=str(fault), fault=True)
            self.files = _data_files()  # what the run wrote is no reason to retry
        self.waiting.remove(path)


def _data_files() -> dict[str, str]:
    files = inputs.project_files(Path.cwd())
    data = [file for file in files if not inputs.is_presentation(file)]
    return inputs.digests(Path.cwd(), data)


def _pages() -> set[Path]:
    return {*Path().glob("*.qmd"), *post_files()}


if __name__ == "__main__":
    with plain_endings(), suppress(KeyboardInterrupt, psutil.NoSuchProcess):
        os.environ.setdefault("OMP_NUM_THREADS", "1")  # leave a core for Quarto
        Watcher(psutil.Process(int(sys.argv[1]))).serve()
