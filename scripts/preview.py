"""The preview's side of a render: a save is shown at once, and confirmed afterwards.

Each render of a post leaves a request, and puts a notice in the page. watcher.py serves
the requests, and writes the status that the notice follows.
"""

import hashlib
import json
import os
import sys
from html import escape
from pathlib import Path

from scripts.inputs import STAMPS, write_whole
from scripts.posts import Post

REQUESTS = Path(STAMPS, "requests")
RENDERING = Path(STAMPS, "rendering")  # exists while Quarto is at work
STATUS = "run-status"  # a folder in the site
UNCONFIRMED = "These results are not confirmed yet."


def previewing() -> bool:
    """Quarto does not tell its scripts, so engine.js does."""
    return os.environ.get("BLOG_PREVIEW") == "true"


def notice(post: Post, shown: str, confirmed: bool) -> str:
    """The notice for a page that shows this version of the post's results."""
    if confirmed:
        write_status(post.path, confirmed=shown)
    else:
        write_status(post.path, message=UNCONFIRMED)
    saved = hashlib.sha1(post.saved).hexdigest()
    request = {"post": str(post), "saved": saved, "version": shown}
    write_whole(REQUESTS / post.name, json.dumps(request).encode())
    script = Path(__file__).with_name("notice.js").read_text("utf-8")
    return (
        f'<pre class="preview-notice" id="run-notice" role="status"'
        f' data-shown="{shown}"{" hidden" * confirmed}'
        f' data-status="../../{STATUS}/{escape(post.name)}.json">'
        f'{UNCONFIRMED}</pre><script type="module">{script}</script>'
    )


def fault_notice(message: str) -> str:
    print(message, file=sys.stderr)
    return f'<pre class="preview-notice fault">{escape(message)}</pre>'


def write_status(post: Path, **status: object) -> None:
    write_whole(
        Path("_site", STATUS, f"{post.parent.name}.json"), json.dumps(status).encode()
    )
