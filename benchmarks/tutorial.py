"""Runs the tutorials, and writes what each example prints into the text block below it."""

import contextlib
import io
import re
import shlex
import tempfile
from pathlib import Path

from gallery import save_small

from adcascade.experiments.cli import app

DOCS = Path(__file__).absolute().parents[1] / "docs"
BLOCK = re.compile(r"^```(\w+)\n(.*?)^```", re.MULTILINE | re.DOTALL)
FILE_NAME = re.compile(r"# (\S+\.\w+)\n")


def output_of(language, code, namespace):
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        if language == "python":
            exec(code, namespace)
        elif app(shlex.split(code)[1:], standalone_mode=False):
            raise RuntimeError(f"{code.strip()} failed")
    return printed.getvalue()


def refresh(page):
    namespace, output = {}, ""

    def refreshed(block):
        nonlocal output
        if named := FILE_NAME.match(block[2]):
            Path(named[1]).write_text(block[2], "utf-8")
        elif block[1] == "text":
            return "\n".join(["```text", *map(str.rstrip, output.rstrip().splitlines()), "```"])
        else:
            output = output_of(block[1], block[2], namespace)
        return block[0]

    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        page.write_text(BLOCK.sub(refreshed, page.read_text("utf-8")), "utf-8")
    if "figure" in namespace:
        save_small(namespace["figure"], page.stem)


if __name__ == "__main__":
    refresh(DOCS / "tutorial.md")
    refresh(DOCS / "from-a-log.md")
