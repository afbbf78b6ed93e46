import bz2
import gzip
import io
import zipfile

import pyarrow as pa
import pytest
from pyarrow import parquet

from adcascade.environments import InputError
from adcascade.environments.files import limits, read_rate_table
from adcascade.environments.support import memory

from .forms import workbook, zipped

REPEATS = b"1 2\n" * 600_000
BANNER = "%%MatrixMarket matrix coordinate pattern general\n"
ENTITIES = '<!DOCTYPE x [<!ENTITY a "aaaa"><!ENTITY b "&a;&a;">]><graphml>&b;</graphml>'


def with_sheet(xml):
    with zipfile.ZipFile(io.BytesIO(workbook(Data=[[1, 2]]))) as book:
        parts = {name: book.read(name) for name in book.namelist()}
    return zipped(parts | {"xl/worksheets/sheet2.xml": xml})


def with_rows(rows):
    space = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
    return with_sheet(f'<worksheet xmlns="{space}"><sheetData>{rows}</sheetData></worksheet>')


def repeats_in_parquet():
    content = io.BytesIO()
    parquet.write_table(
        pa.table(dict.fromkeys("ab", pa.repeat(1, 2_000_000))), content, compression="zstd"
    )
    return content.getvalue()


BOMBS = {
    "e.gz": (lambda: gzip.compress(REPEATS), "unpacks to over 200 times"),
    "e.bz2": (lambda: bz2.compress(b"\n" * len(REPEATS)), "unpacks to"),
    "e.zip": (lambda: zipped({"e.txt": REPEATS}), "unpacks to"),
    "g.json.gz": (lambda: gzip.compress(b" " * len(REPEATS)), "unpacks to"),
    "method.zip": (lambda: zipped({"e.txt": "1 2"}, zipfile.ZIP_BZIP2), "unusual compression"),
    "e.parquet": (repeats_in_parquet, "unpacks to"),
    "e.xlsx": (lambda: with_rows("<row/>" * 600_000), "unpacks to"),
    "wide.xlsx": (lambda: with_rows('<row><c r="XFD1"><v>1</v></c></row>' * 200), "unpacks to"),
    "long.xlsx": (lambda: with_rows('<row r="2000000000"><c><v>1</v></c></row>'), "rows"),
    "entities.xlsx": (lambda: with_sheet(ENTITIES), "declares entities"),
    "entities.graphml": (lambda: ENTITIES, "declares entities"),
    "deep.gexf": (lambda: "<gexf>" * 1000, "nested too deeply"),
    "tag.gexf": (lambda: '<gexf a="' + "x" * 6_000_000, "a tag is over"),
    "deep.json": (lambda: "[" * 100_000, "nested too deeply"),
    "deep.gml": (lambda: "graph [ " + "a [ " * 100_000, "nested too deeply"),
    "users.mtx": (lambda: BANNER + "3000000000 3000000000 1\n1 2\n", "claims 3,000,000,000 users"),
    "entries.mtx": (lambda: BANNER + "2 2 3000000000\n1 2\n", "claims 3,000,000,000 entries"),
    "users.net": (lambda: "*Vertices 3000000000\n*Arcs\n1 2\n", "claims 3,000,000,000 users"),
    "line.txt": (lambda: "x" * 9_000_000, "a line has over"),
    "values.csv": (lambda: "1," * 200_000, "over 100,000 values"),
    "comments.txt": (lambda: "# x\n" * 200_000, "lines are comments"),
}


@pytest.mark.parametrize("name", BOMBS)
def test_a_bomb_is_refused(read, name, monkeypatch):
    monkeypatch.setattr(limits, "ALWAYS_UNPACKED", 100_000)
    write, message = BOMBS[name]
    with pytest.raises(InputError, match=message):
        read(write(), "follows", name)


def test_a_small_file_may_shrink_any_amount(read):
    assert read(gzip.compress(b"1 2\n" * 50_000), "follows", "e.gz").repeats_dropped == 49_999


def test_what_will_not_fit_is_refused_beforehand(read, tmp_path, monkeypatch):
    monkeypatch.setattr(memory, "available_bytes", lambda: 1_000_000)
    with pytest.raises(InputError, match=r"needs over .* of memory"):
        read("1 2\n" * 50_000, "follows")
    path = tmp_path / "rates.csv"
    path.write_text("user,ad,rate\n" + "".join(f"{n},{n},0.1\n" for n in range(1000)))
    with pytest.raises(InputError, match=r"needs over .* of memory"):
        read_rate_table(path)
