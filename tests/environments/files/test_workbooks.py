import pytest

from adcascade.environments import InputError
from adcascade.environments.files import read_rate_table

from .forms import follows, workbook

ROWS = [["follower", "followee", "note"], [1, "007", "two\nlines"], [], [2.0, "Lee, Ann"]]


def test_the_sheet_is_the_only_one_or_the_one_named_edges(read):
    for book in (
        workbook(Data=ROWS),
        workbook(Old=ROWS[:1], Edges=ROWS),
        workbook(Notes=[["x"]], A=ROWS),
    ):
        assert follows(read(book, name="e.xlsx")) == {("1", "007"), ("2", "Lee, Ann")}
    with pytest.raises(InputError, match=r"\['Old', 'Data'\] all hold data"):
        read(workbook(Old=[["x"]], Data=ROWS), name="e.xlsx")


@pytest.mark.parametrize(
    ("cell", "message"), [(1234567890123456789, "rounded"), ("#N/A", "error"), (None, "missing")]
)
def test_a_destroyed_id_is_cited_by_its_row(read, cell, message):
    with pytest.raises(InputError, match=f"line 5: .*{message}"):
        read(workbook(Data=[*ROWS, [1, cell, "x"]]), name="e.xlsx")


@pytest.mark.parametrize(("value", "number_format"), [(0.015, "0.0%"), (1.5, "0.0")])
def test_a_percentage_is_divided_once(tmp_path, value, number_format):
    path = tmp_path / "rates.xlsx"
    path.write_bytes(workbook(number_format, Data=[["user", "ad", "rate (%)"], ["a", "x", value]]))
    assert read_rate_table(path).rates.tolist() == [[0.015]]
