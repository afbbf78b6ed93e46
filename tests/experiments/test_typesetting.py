import shutil
import subprocess

import pytest
from markdown_it import MarkdownIt
from support import study

from adcascade.environments import InputError
from adcascade.experiments import wording

LABELS = ["[a]_b 5% & c", r"*\input{x} $y^2$ ~#", "<b>|`--`", "two\nlines"]


@pytest.fixture(scope="module")
def results():
    names = ["random", "ucb-uw", "random", "random"]
    policies = [{"name": name, "label": label} for name, label in zip(names, LABELS, strict=True)]
    cases = [{"label": label, "seed": seed} for seed, label in enumerate(LABELS)]
    return study(policies=policies, epochs=300, baseline=LABELS[0], sweep={"case": cases})


def test_a_table_has_means_and_intervals_with_the_best_in_bold():
    results = study(policies=["random", "ucb-uw"], epochs=300)
    worse, better = (
        wording.estimate(row.full_regret, row.full_regret_ci95).split()
        for row in results.summary.itertuples()
    )
    assert results.table("full_regret", format="markdown").splitlines() == [
        "| Policy | Full regret |",
        "|---|--:|",
        f"| random | {' '.join(worse)} |",
        f"| ucb-uw | **{' '.join(better)}** |",
    ]
    assert rf"ucb-uw & \textbf{{{better[0]} $\pm$ {better[2]}}} \\" in results.table(format="LaTeX")
    assert "**" in results.table("clicks").splitlines()[3]
    assert "**" not in results.table("oracle_clicks")


def test_labels_stay_text_in_markdown(results):
    tokens = MarkdownIt().enable("table").parse(results.table("lift"))
    cells = [token.children for token in tokens if token.type == "inline"]
    texts = ["".join(part.content for part in cell) for cell in cells]
    assert texts[1:5] == texts[5::5] == [label.replace("\n", " ") for label in LABELS]
    assert {part.type for cell in cells for part in cell} == {"text", "strong_open", "strong_close"}


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="there is no pdflatex on PATH")
def test_a_table_compiles_in_latex_with_no_package(results, tmp_path):
    tables = "\n".join(results.table(name, format="latex") for name in ("full_regret", "lift"))
    page = rf"\documentclass{{article}}\begin{{document}}{tables}\end{{document}}"
    (tmp_path / "paper.tex").write_text(page, "utf-8")
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "paper.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stdout
    assert r"{[}a{]}\_b 5\% \& c" in tables


def test_a_mistake_names_the_fix(results):
    with pytest.raises(InputError, match="did you mean 'latex'"):
        results.table(format="tex")
    with pytest.raises(InputError, match="did you mean 'lift'"):
        results.table("lifts")
