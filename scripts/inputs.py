"""The files that a post's results may depend on, and their digests.

A cell can open any file, so every file in the project counts unless it is listed here.
"""

import hashlib
import json
import os
from collections.abc import Iterator
from fnmatch import fnmatch
from pathlib import Path
from tempfile import NamedTemporaryFile

from scripts.posts import Post, post_files

GENERATED = "generated"  # the folder, beside a post, for files that its cells write
STAMPS = ".stamps"

# Names that editors and tools leave anywhere.
LITTER = ["*~", ".~*", ".#*", "#*#", ".*.sw?", ".DS_Store", ".git", "node_modules"]
LITTER += ["__pycache__", ".*_cache", ".ipynb_checkpoints", ".virtual_documents"]
LITTER += ["*.egg-info", "*.quarto_ipynb*", "*.feed-*-staged"]
# Paths of the site's machinery, and of what a render writes.
MACHINERY = [
    ".quarto",
    STAMPS,
    ".hypothesis",
    ".github",
    "_site",
    "_freeze",
    "site_libs",
]
MACHINERY += ["build", "dist", "scripts", "tests", "benchmarks", "docs", "assets/fonts"]
PAGE_FILES = ["index.ipynb", "index.qmd", "index.html", "index_files", GENERATED]
PAGE_FILES += ["index.out.ipynb", "index.html.md"]
# Words and looks, which count only for the post that they lie beside.
PRESENTATION = ["*.md", "*.qmd", "*.html", "*.bib", "*.scss", "*.css", "*.js", "*.lua"]
PRESENTATION += ["_*.yml", "*-listing.json"]


def digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


def inputs(post: Post) -> str:
    """Changes whenever the post's code does, or a file that the code could read."""
    files = [
        file
        for file in project_files(post.root)
        if post.folder in file.parents or not is_presentation(file)
    ]
    return digest([[part.key for part in post.parts], digests(post.root, files)])


def code(post: Post) -> str:
    """The share of the inputs that only the author changes: the cells, and src/."""
    files = list(_walk(post.root / "src", post.root))
    return digest([[part.key for part in post.parts], digests(post.root, files)])


def generated(post: Post) -> str:
    return digest(digests(post.root, list(_walk(post.folder / GENERATED, post.root))))


def project_files(root: Path) -> list[Path]:
    posts = {file.resolve() for file in post_files(root)}  # a post may be a link
    return [file for file in _walk(root, root) if file not in posts]


def is_presentation(file: Path) -> bool:
    return any(fnmatch(file.name, pattern) for pattern in PRESENTATION)


def digests(root: Path, files: list[Path]) -> dict[str, str]:
    """Each file's digest. A file is read again only once it has been written to."""
    memo_file = root / STAMPS / "digests.json"
    memo = json.loads(memo_file.read_bytes()) if memo_file.exists() else {}
    found, learned = {}, False
    for file in files:
        name = str(file.relative_to(root))
        try:
            status = file.stat()
            version = [status.st_size, status.st_mtime_ns, status.st_ctime_ns]
            if memo.get(name, [None])[0] != version:
                with file.open("rb") as content:
                    memo[name] = (
                        version,
                        hashlib.file_digest(content, "sha1").hexdigest(),
                    )
                learned = True
        except OSError:
            continue  # a cell that needs it will say so
        found[name] = memo[name][1]
    if learned:
        write_whole(memo_file, json.dumps(memo).encode())
    return found


def write_whole(file: Path, content: bytes) -> None:
    """Swap in a finished file, so that no reader or interruption finds half of one."""
    file = file.resolve()  # a link stays a link
    file.parent.mkdir(parents=True, exist_ok=True)
    with NamedTemporaryFile(dir=file.parent, prefix=".~", delete=False) as draft:
        draft.write(content)
    os.chmod(draft.name, file.stat().st_mode if file.exists() else 0o644)
    os.replace(draft.name, file)


def _walk(folder: Path, root: Path, above: tuple[Path, ...] = ()) -> Iterator[Path]:
    real = folder.resolve()
    if real in above or (folder / "pyvenv.cfg").exists():  # a loop, or an environment
        return
    skipped = LITTER + PAGE_FILES if folder.parent == root / "posts" else LITTER
    for path in folder.glob("*"):
        if path.relative_to(root).as_posix() in MACHINERY:
            continue
        if any(fnmatch(path.name, pattern) for pattern in skipped):
            continue
        if path.is_dir():
            yield from _walk(path, root, (*above, real))
        elif path.is_file():
            yield path
