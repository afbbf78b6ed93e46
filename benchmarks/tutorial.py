"""Runs docs/tutorial.md, and writes what each example prints into the text block below it."""

import contextlib
import io
import re
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

PAGE = Path(__file__).parents[1] / "docs/tutorial.md"
BLOCK = re.compile(r"^```(\w+)\n(.*?)^```", re.MULTILINE | re.DOTALL)
COMMAND = [sys.executable, "-c", "from adcascade.experiments.cli import main; main()"]


def output_of(language, code, namespace):
    if language == "sh":
        arguments = [*COMMAND, *shlex.split(code)[1:]]
        return subprocess.check_output(arguments, encoding="utf-8")
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        if language == "python":
            exec(code, namespace)
        else:
            Path(code.split()[1]).write_text(code, "utf-8")
    return printed.getvalue()


def refreshed(page):
    namespace, output = {}, ""

    def refresh(block):
        nonlocal output
        if block[1] == "text":
            return "\n".join(["```text", *map(str.rstrip, output.rstrip().splitlines()), "```"])
        output = output_of(block[1], block[2], namespace)
        return block[0]

    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        return BLOCK.sub(refresh, page)


if __name__ == "__main__":
    PAGE.write_text(refreshed(PAGE.read_text("utf-8")), "utf-8")
