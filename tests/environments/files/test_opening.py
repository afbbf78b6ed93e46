import bz2
import gzip

import pandas as pd
import pytest

from adcascade.environments.files import read_network, read_rate_table
from adcascade.environments.support.errors import InputError

from .forms import zipped

TEXT = "user,follows\nJosé,ann\n"
BROKEN = {
    "empty.csv": (b"", "is empty"),
    "cut.csv.gz": (gzip.compress(TEXT.encode())[:-10], "cut short"),
    "plain.csv.gz": (TEXT.encode(), "damaged"),
    "cut.parquet": (pd.DataFrame({"a": [1]}).to_parquet()[:-10], "not valid Parquet"),
    "book.xlsx": (b"PK", "not valid Excel"),
    "book.xls": (b"x", "CSV UTF-8"),
    "cut.csv.bz2": (bz2.compress(TEXT.encode())[:-10], "cut short"),
    "plain.csv.bz2": (TEXT.encode(), "damaged"),
    "plain.zip": (TEXT.encode(), "damaged"),
    "two.zip": (zipped({"a.csv": TEXT, "b.csv": TEXT}), "2 data files ['a.csv', 'b.csv']"),
    "nested.zip": (zipped({"a.zip": zipped({"a.csv": TEXT})}), "unpack"),
    "download.tar.gz": (gzip.compress(b"x"), "unpack"),
    "windows.csv": (TEXT.encode("cp1252"), "not UTF-8"),
    "unicode.txt": (TEXT.encode("utf-16"), "not UTF-8"),
}


def refusal(read, path):
    with pytest.raises(InputError) as caught:
        read(path)
    message = str(caught.value)
    assert message.startswith(f"{path}: ")
    assert "\n" not in message
    return message


@pytest.mark.parametrize("read", [read_network, read_rate_table])
@pytest.mark.parametrize("name", BROKEN)
def test_a_broken_file_is_named_with_its_fault(tmp_path, read, name):
    content, fault = BROKEN[name]
    (tmp_path / name).write_bytes(content)
    assert fault in refusal(read, tmp_path / name)


@pytest.mark.parametrize("read", [read_network, read_rate_table])
def test_a_path_that_is_no_file(tmp_path, read):
    assert "no such file" in refusal(read, tmp_path / "gone.csv")
    assert "is a folder" in refusal(read, tmp_path)


def test_a_format_whose_lines_would_pass_for_edges(tmp_path):
    (tmp_path / "g.adjlist").write_text("1 2\n2 3\n")
    assert ".adjlist files are not read" in refusal(read_network, tmp_path / "g.adjlist")
