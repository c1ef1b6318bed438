"""The one meaning of "run": what Jupyter shows after Restart and Run All.

The build, the preview and nbval all get a post's results here.
"""

import json
import os
import re
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from queue import Empty
from typing import Any

import nbformat
from jupyter_client.manager import start_new_kernel
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionComplete
from nbformat.v4 import new_code_cell, new_notebook, new_output

from scripts.inputs import GENERATED
from scripts.outputs import visible
from scripts.posts import Fault, Output, Part, Post, text

LIMIT_SECONDS = 600  # for one cell

Kernel = tuple[Any, Any]  # jupyter_client's manager, and its blocking client
Tick = Callable[[Part, float], None]  # hears how long a part has run; may raise to stop


@contextmanager
def fresh_kernel(post: Post) -> Iterator[Kernel]:
    # Import the src/ that gets hashed, whichever copy of the library is installed.
    environment = os.environ | {"PYTHONPATH": str(post.root / "src")}
    manager, client = start_new_kernel(
        kernel_name="python3",
        cwd=post.folder,
        env=environment,
        extra_arguments=["--log-level=ERROR"],
    )
    gently = False
    try:
        yield manager, client
        gently = (post.folder / GENERATED).exists()  # a second, to close its files
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=not gently)


def execute(post: Post, kernel: Kernel, tick: Tick) -> list[list[Output]]:
    """The outputs of each of the post's parts. The file is not touched."""
    # A later cell can update an earlier one's display, so one notebook collects them.
    notebook = new_notebook(cells=[new_code_cell() for _ in post.parts])
    collector = NotebookClient(notebook, record_timing=False)
    collector.reset_execution_trackers()
    for index, part in enumerate(post.parts):
        if not part.options["eval"]:
            continue
        try:
            _run(part, kernel, collector, index, tick)
            _refuse_complaints(part, notebook.cells[index].outputs)
        except Fault as fault:
            message = re.sub(r"\x1b\[[0-9;]*m", "", str(fault))  # colours
            if "FileNotFoundError" in message:
                message += _dangling_links(post)
            raise Fault(f"{post}, {part.name}: {message}") from None
        except KeyboardInterrupt:
            raise KeyboardInterrupt(f" in {post}, {part.name}") from None
    for part, cell in zip(post.parts, notebook.cells, strict=True):
        cell.outputs = nbformat.from_dict(visible(part, cell.outputs))
    return [cell["outputs"] for cell in json.loads(nbformat.writes(notebook))["cells"]]


def _run(
    part: Part, kernel: Kernel, collector: NotebookClient, index: int, tick: Tick
) -> None:
    manager, client = kernel
    cell, start = collector.nb.cells[index], time.monotonic()
    collector.clear_before_next_output = False
    expressions = {source: source for source in part.expressions}
    request = client.execute(part.code, user_expressions=expressions, allow_stdin=False)

    def receive(channel: Callable[..., Any]) -> Any:
        while True:
            seconds = time.monotonic() - start
            tick(part, seconds)
            if seconds > LIMIT_SECONDS:
                raise Fault(
                    f"still running after {LIMIT_SECONDS} s. If it does end, compute "
                    "its result in a script, and have the cell load that from a file."
                )
            try:
                message = channel(timeout=0.1)
            except Empty:
                if not manager.is_alive():
                    raise Fault("the kernel died.") from None
                continue
            if message["parent_header"].get("msg_id") == request:
                return message

    try:
        while True:
            collector.process_message(receive(client.get_iopub_msg), cell, index)
    except CellExecutionComplete:
        values = receive(client.get_shell_msg)["content"].get("user_expressions")
    if part.expressions:
        cell.outputs = [_value(source, values[source]) for source in part.expressions]


def _dangling_links(post: Post) -> str:
    return "".join(
        f"\n{link.name} links to {link.readlink()}, which does not exist."
        for link in post.folder.rglob("*")
        if link.is_symlink() and not link.exists()
    )


def _value(source: str, reply: dict[str, Any]) -> Output:
    if reply["status"] != "ok":
        raise Fault(f"`{source}` raised {reply['ename']}: {reply['evalue']}")
    return new_output("display_data", reply["data"])


def _refuse_complaints(part: Part, outputs: list[Output]) -> None:
    """An error or a warning would put this machine's paths on a public page."""
    for output in outputs:
        if output["output_type"] == "error" and not part.options["error"]:
            raise Fault("\n".join([f"raised {output['ename']}.", *output["traceback"]]))
    for output in visible(part, outputs):
        if output.get("name") == "stderr":
            raise Fault(
                "wrote a warning. Mend its cause, or hide it by starting the cell with "
                f"`#| warning: false`.\n{text(output['text'])[:2000]}"
            )
