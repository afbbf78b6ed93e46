import gzip
import io

import numpy as np
import pandas as pd
import pytest

from adcascade.environments import InputError
from adcascade.environments.files import read_feature_table

TEXT = "ad,price,colour\nshoes,1.5,red\nhats,-2,blue\nbags,30,red\n"
FRAME = pd.DataFrame(
    {"ad": ["shoes", "hats", "bags"], "price": [1.5, -2, 30], "colour": ["red", "blue", "red"]}
)
VALUES = [[1.5, 0, 1], [-2, 1, 0], [30, 0, 1]]


@pytest.fixture
def read(tmp_path):
    def read(text, **options):
        (tmp_path / "ads.csv").write_text(text)
        return read_feature_table(tmp_path / "ads.csv", "ad", **options)

    return read


def assert_is_the_sample(table):
    assert table.names.to_pylist() == ["shoes", "hats", "bags"]
    assert table.values.tolist() == VALUES


@pytest.mark.parametrize(
    ("text", "options"),
    [
        (TEXT, {}),
        (TEXT.replace("ad,", "product,"), {}),
        (TEXT.replace("ad,", ","), {}),
        (TEXT.replace(",", ";").replace(".", ","), {}),
        (TEXT.replace(",", " "), {}),
        (TEXT.replace(",", ":"), {"separator": ":"}),
        ("Our ads\n\n" + TEXT, {}),
        ("1,2,3\n" + TEXT, {"skip": 1}),
        (TEXT.replace("blue", "blue,"), {}),
        (FRAME.to_csv(), {}),
        (FRAME.assign(notes=["", "new", ""]).to_csv(index=False), {}),
        (FRAME[["price", "ad", "colour"]].to_csv(index=False), {}),
        (FRAME.assign(url="x").to_csv(), {"columns": ["ad", "price", "colour"]}),
        (FRAME.to_csv(index=False, header=False), {"columns": [1, 2, 3]}),
    ],
)
def test_text_is_read_however_it_is_laid_out(read, text, options):
    assert_is_the_sample(read(text, **options))


def test_every_format_gives_the_same_table(tmp_path, read):
    FRAME.to_excel(tmp_path / "a.xlsx", index=False)
    FRAME.set_index("ad").to_parquet(tmp_path / "a.parquet")
    (tmp_path / "a.csv.gz").write_bytes(gzip.compress(TEXT.encode()))
    frames = [FRAME, FRAME.set_index("ad"), FRAME.set_index("ad").rename_axis(None)]
    frames += [FRAME.set_index("ad", drop=False), FRAME.rename(columns={"ad": "product"})]
    for source in [*tmp_path.iterdir(), *frames]:
        table = read_feature_table(source, "ad")
        assert_is_the_sample(table)
        assert table.columns == ("price", "colour=blue", "colour=red")
        assert table.digest == read_feature_table(FRAME, "ad").digest


def test_a_frame_of_numbers_alone_is_named_by_its_index():
    table = read_feature_table(pd.DataFrame({"age": [30, 40], "pay": [1.0, 2.0]}), "user")
    assert table.for_names(["1", "0"]).tolist() == [[40, 2], [30, 1]]


@pytest.mark.parametrize(
    ("columns", "names"),
    [
        ({"ad_name": ["b", "a", "c"], "price": [1, 2, 3]}, "bac"),
        ({"price": [1, 2, 3], "name": ["b", "a", "c"]}, "bac"),
        ({"title": ["b", "a", "c"], "price": [1, 2, 3]}, "bac"),
        ({"ItemID": [2, 0, 1], "price": [1, 2, 3]}, "201"),
        ({"sku": [7, 5, 6], "price": [1, 2, 3]}, "756"),
        ({"colour": ["red"] * 3, "price": [1, 2, 3]}, "012"),
        ({"shop_id": [4, 4, 4], "price": [1, 2, 3]}, "012"),
        ({"is_new": [True, False, True], "price": [1, 2, 3]}, "012"),
    ],
)
def test_row_numbers_give_way_to_names_in_a_frame_and_in_its_file(read, columns, names):
    frame = pd.DataFrame(columns)
    read_back = pd.read_csv(io.StringIO(frame.to_csv()))
    for table in (
        *(read_feature_table(source, "ad") for source in (frame, read_back)),
        *(read(source.to_csv()) for source in (frame, read_back)),
    ):
        assert table.names.to_pylist() == list(names)
        assert table.values[:, -1].tolist() == [1, 2, 3]


def test_an_index_of_ids_is_kept_or_called_unclear():
    users = pd.DataFrame({"zip_code": [5, 6], "name": ["Ann", "Bob"]}, index=[101, 102])
    assert read_feature_table(users, "user").for_names(["102"]).tolist() == [[6]]
    ads = pd.DataFrame({"colour": ["red", "blue"], "price": [1, 2]}, index=[101, 102])
    with pytest.raises(InputError, match="may name the ads, and so may 'colour'"):
        read_feature_table(ads, "ad")
    assert read_feature_table(ads, "ad", categories=[1]).names.to_pylist() == ["101", "102"]


def test_a_frames_own_columns_give_its_positions_and_its_kinds():
    frame = pd.DataFrame({"login": ["1001", "1002"], "age": [20, 30], "size": [7, 8]})
    table = read_feature_table(frame, "user", categories=[3])
    assert (table.names.to_pylist(), table.columns[1:]) == (["1001", "1002"], ("size=7", "size=8"))


def test_sparse_and_binned_columns_are_read_as_their_file_is(read):
    frame = pd.get_dummies(FRAME, columns=["colour"], sparse=True, dtype=int)
    frame["price"] = pd.cut(frame["price"], [-5, 2, 50])
    table = read_feature_table(frame, "ad", categories=["price"])
    assert table.values.tolist() == [[1, 0, 0, 1], [1, 0, 1, 0], [0, 1, 0, 1]]
    assert table.digest == read(frame.to_csv(), categories=["price"]).digest


def test_a_later_column_is_a_feature_whatever_it_counts(read):
    table = read("sku,name,users,campaign\na,Hat,10,spring\nb,Bag,20,winter\n")
    assert table.names.to_pylist() == ["a", "b"]
    assert table.columns == ("users", "campaign=spring", "campaign=winter")


def test_codes_become_indicators_on_request(read):
    table = read("ad,age,zone\na,18-24,7\nb,65,NA\n", categories=["age", 3])
    assert table.columns == ("age=65", "age=18-24", "zone=7", "zone=NA")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (TEXT.replace("30", "3O"), "line 4: '3O' in column 'price' is not a plain number"),
        (TEXT.replace("30", "thirty"), "line 4: 'thirty' in column 'price'"),
        (TEXT.replace("30", "inf"), "line 4: 'inf' in column 'price'"),
        (TEXT.replace("30", "1e99"), "line 4: '1e99' in column 'price' is too large"),
        (TEXT.replace("30", "NaN"), "line 4: 'NaN' in column 'price' is no value"),
        (TEXT.replace("-2", ""), "line 3: '' in column 'price' is no value"),
        (TEXT.replace("blue", "#N/A"), "line 3: '#N/A' in column 'colour' is no value"),
        (TEXT.replace("blue", "Red"), "has 'Red' and 'red'; write the two alike"),
        (TEXT.replace("blue", "red."), "has 'red' and 'red.'; write the two alike"),
        ("ad,price\na,1\nb,2\nTotal,3\n", "line 4: 'Total' is a sum"),
        (TEXT.replace("bags", " shoes"), "ad 'shoes' is on line 2 and on line 4"),
        (TEXT.replace("hats", ""), "line 3: an id is missing"),
        (TEXT.replace("colour", "price"), "two columns are named 'price'"),
        (TEXT.partition("\n")[2], "line 1 holds values in place of a header"),
        ("a,red\nb,blue\nc,red\n", "line 1 holds values in place of a header"),
        ("ad,price\na,$5\nb,$7\n", r"line 2: '\$5' in column 'price' is not a plain number"),
        ('ad,price\na,"1,200"\nb,7\n', "line 2: '1,200' in column 'price' may be in thousands"),
        ("ad;price\na;1.200\nb;7\n", "line 2: '1.200' in column 'price' may be in thousands"),
        ("x,y\n0.5,1\n0.7,2\n", "the first column holds fractions"),
        ("ad,url\n" + "".join(f"a{n},u{n}\n" for n in range(51)), "51 different texts"),
    ],
)
def test_a_mistake_is_named(read, text, message):
    with pytest.raises(InputError, match=rf"ads\.csv: .*{message}"):
        read(text)


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        (FRAME.assign(price=[1, np.nan, 2]), {}, "row 2: '' in column 'price' is no value"),
        (FRAME, {"skip": 1}, "skip does not apply to a DataFrame"),
        (FRAME, {"categories": ["ad"]}, "categories lists 'ad', which is no feature"),
        (FRAME[["ad"]], {}, "there is no feature"),
        ([[1, 2], [np.nan, 3]], {}, r"nan at \[1, 0\] is no feature"),
        ([1, 2], {}, "a row per ad and a column per feature"),
        ([[1]], {"categories": [1]}, "categories does not apply to an array"),
    ],
)
def test_a_mistake_in_an_object_is_named(source, options, message):
    with pytest.raises(InputError, match=message):
        read_feature_table(source, "ad", **options)
