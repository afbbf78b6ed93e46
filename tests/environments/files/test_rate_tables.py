import io
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from adcascade.environments import Setting
from adcascade.environments.files import read_rate_table
from adcascade.environments.support.errors import InputError

USERS = ["NA", "007"]
RATES = [[0.011, 0.25], [0.5, 1.0]]
WIDE = pd.DataFrame(RATES, index=USERS, columns=["hats", "shoes"])
LONG = WIDE.rename_axis(index="user", columns="ad").stack().rename("rate").reset_index()


@pytest.fixture
def read(tmp_path):
    def read(text, **options):
        path = tmp_path / "rates.csv"
        path.write_bytes(text.encode())
        return read_rate_table(path, **options)

    return read


def assert_usual(table):
    assert table.ads == ("hats", "shoes")
    assert table.for_users(USERS, None).tolist() == RATES
    assert table.digest == read_rate_table(WIDE).digest


@pytest.mark.parametrize(
    "text",
    [
        "user,ad,rate\nNA,shoes,0.25\nNA,hats,0.011\n007,hats,.5\n007,shoes,1\n007,shoes,100%\n",
        "CTR;Note;Ad ID;User ID\n1,1%;x;hats;NA\n25 %;;shoes;NA\n0,5;;hats;007\n1;;shoes;007\n",
        "user,ad,rate (%)\nNA,hats,1.1\nNA,shoes,25%\n007,hats,50\n007,shoes,100\n",
        "NA hats 0,011\nNA shoes 0,25\n007 hats 0,5\n007 shoes 1\n",
        "user,hats,shoes\nNA,1.1e-2,0.25\n007,0.5,1\n",
        '\ufeffRates by user,,\r\n,,\r\nuser, hats, shoes,\r\nNA,"0,011",25%,\r\n007,0.5,1,\r\n',
        "Kunde;hats;shoes\nNA;0,011;0,25\n007;0,5;1\n",
        ",hats,shoes\nNA,0.011,0.25\n007,0.5,1\n",
        ",user,hats,shoes\n0,NA,0.011,0.25\n1,007,0.5,1\n",
        "hats\tshoes\tname\tuser\tnotes\n0.011\t0.25\tNat\tNA\tnew\n0.5\t1\tJim\t007\t\n",
    ],
)
def test_every_way_to_write_a_table_gives_the_same_rates(read, text):
    assert_usual(read(text))


@pytest.mark.parametrize(
    "frame",
    [
        WIDE,
        WIDE.rename_axis("Kunde"),
        WIDE.reset_index(names="user_id"),
        WIDE.assign(shoes=["25%", 1.0]),
        LONG,
        LONG.set_index("user"),
        LONG.set_index("ad"),
        LONG.set_index(["user", "ad"]),
        LONG.astype({"user": "category", "ad": "category"}),
    ],
)
def test_a_frame_holds_its_users_in_a_column_or_its_index(frame):
    assert_usual(read_rate_table(frame))


@pytest.mark.parametrize("frame", [WIDE, LONG])
def test_parquet(tmp_path, frame):
    frame.to_parquet(tmp_path / "rates.parquet")
    assert_usual(read_rate_table(tmp_path / "rates.parquet"))


def test_an_array_is_in_the_order_of_the_network():
    table = read_rate_table(np.asfortranarray(RATES))
    rates = table.for_users(["x", "y"], None)
    assert (table.ads, rates.tolist()) == (("0", "1"), RATES)
    assert rates.flags.c_contiguous
    with pytest.raises(InputError, match="2 rows for 3 users"):
        table.for_users(["x", "y", "z"], 0.1)
    with pytest.raises(InputError, match=r"2.0 at \[0, 1\]"):
        read_rate_table(np.array([[0, 2]]))
    with pytest.raises(InputError, match=r"shape is \(2,\)"):
        read_rate_table(np.zeros(2))


def test_wide_ads_keep_their_order_and_long_ads_are_sorted(read):
    assert read("user,10,2,b\nann,0,0,0\n").ads == ("10", "2", "b")
    assert read("user,ad,rate\nann,b,0\nann,10,0\nann,2,0\n").ads == ("2", "10", "b")


def test_fill_supplies_only_what_is_missing(read):
    table = read("user,a,b\nann,0,\nbob,0.2,0.3\nstranger,,\n")
    assert table.for_users(["cy", "ann"], 0.5).tolist() == [[0.5, 0.5], [0, 0.5]]
    assert table.for_users(["bob"], None).tolist() == [[0.2, 0.3]]
    with pytest.raises(InputError, match=r"rates\.csv: there is no rate of ad 'b' for user 'ann'"):
        table.for_users(["bob", "ann"], None)
    with pytest.raises(InputError, match="no row for user 'cy'"):
        table.for_users(["bob", "cy"], None)
    with pytest.raises(InputError, match="fill = 2 is not a click rate"):
        table.for_users(["bob"], 2)


def test_a_table_travels_and_is_not_changed_through_its_rates():
    table = pickle.loads(pickle.dumps(read_rate_table(WIDE)))
    table.for_users(USERS, None)[:] = 0
    assert_usual(table)
    assert table.digest != read_rate_table(WIDE / 2).digest


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("user,a\n\nann,0.1\nbob,1.5\n", "line 4: '1.5' in column 'a' is not a click rate"),
        ("user,a\nann,-1%\n", "line 2: '-1%'"),
        ("user,a\nann,NaN\n", "line 2: 'NaN'"),
        ("user,a\nann,%\n", "line 2: '%'"),
        ("user,a,b\nann,0,1,0,2\n", "line 2 .* should have 3 values"),
        ("user,a,b\nann,0.1,0.2\nbob,0.1\n", "line 3 .* should have 3 values"),
        ("user,ad,rate\nann,a,0.1\nann,a,0.2\n", "'ann' and ad 'a' .* line 2 and 0.2 on line 3"),
        ("user,a\nann,0.1\nann,0.2\n", "'ann' and ad 'a' .* line 2 and 0.2 on line 3"),
        ("user,ad,rate\nann,,0.1\n", "line 2: an id is missing"),
        ("user,a,a\nann,0.1,0.2\n", "2 columns are named 'a'"),
        ("user,a,\nann,0.1,0.2\n", "column 3 has values but no name"),
        ("ann,0.1,0.2\nbob,0.3,0.4\n", "line 1 holds rates in place of a header"),
        ("hats,shoes\n0.1,0.2\n", "neither a long nor a wide table"),
        ("0,0,1\n1,1,0\n", "log of clicks"),
        ("time,user,ad,clicked\n9,ann,a,True\n", "log of clicks"),
        ("user,ad,impressions,clicks,ctr\nann,a,10,1,0.1\n", "'impressions' is a count"),
        ("user,n_views,ctr\nann,1,0.1\n", "'n_views' is a count"),
        ("user,item,score\nann,1,0.2\n", "neither a long nor a wide table"),
        ("user,ad,share\nann,1,0.2\n", "neither a long nor a wide table"),
    ],
)
def test_what_cannot_be_read_is_named(read, text, message):
    with pytest.raises(InputError, match=rf"rates\.csv: .*{message}"):
        read(text)


@pytest.mark.parametrize("columns", [None, ["user_id", "item_id", "click"]])
def test_a_click_log_is_refused_as_one(columns):
    with pytest.raises(InputError, match="log of clicks"):
        read_rate_table(Path(__file__).with_name("samples") / "click-log.csv", columns=columns)


@pytest.mark.parametrize(
    ("text", "options"),
    [
        (LONG.assign(clicks=1, impressions=9).to_csv(), {"columns": ["user", "ad", "rate"]}),
        (LONG.to_csv(header=False), {"columns": [2, 3, 4]}),
        (LONG.to_csv(header=["wer", "was", "quote"]), {"columns": ["wer", "was", "quote"]}),
        (WIDE.assign(age=30).to_csv(), {"columns": [1, "hats", "shoes"]}),
        ("1:2:3\n" + WIDE.to_csv(sep=":"), {"separator": ":", "skip": 1}),
    ],
)
def test_options_settle_what_is_unclear(read, text, options):
    assert_usual(read(text, **options))


def test_columns_of_a_table_given_in_python():
    counted = LONG.assign(impressions=9)
    assert_usual(read_rate_table(counted, columns=[1, 2, 3]))
    assert_usual(read_rate_table(WIDE.assign(age=30), columns=["index", 1, 2]))
    clicks = {"table": counted, "columns": ["user", "ad", "rate"], "fill": 0}
    assert Setting.of(clicks=clicks).clicks.ad_names == ("hats", "shoes")
    with pytest.raises(InputError, match="columns does not apply to an array"):
        read_rate_table(np.array(RATES), columns=[1, 2])
    with pytest.raises(InputError, match="skip does not apply to a DataFrame"):
        read_rate_table(WIDE, skip=1)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("ANN,a,0.1\n", "'ANN' matches nobody, while the network's 'ann'"),
        ("ann,a,0.1\nAnn,b,0.1\n", "'Ann' .* 'ann'"),
        ("7,a,0.1\n", "'7' .* '007'"),
        ("ann,a,0.1\n007,A,0.1\n", "'A' and 'a' would be two ads"),
    ],
)
def test_fill_never_hides_another_spelling(read, rows, message):
    with pytest.raises(InputError, match=message):
        read("user,ad,rate\n" + rows).for_users(["ann", "007"], 0.5)


def test_ids_may_differ_in_case_where_nothing_is_hidden(read):
    table = read("user,a\nann,0.1\nANN,0.2\n")
    assert table.for_users(["ann", "bob"], 0.5).tolist() == [[0.1], [0.5]]


def test_matching_counts_fills_and_strangers():
    table = pd.DataFrame({"user": ["0", "1", "x", "x"], "ad": list("abab"), "rate": 0.1})
    setting = Setting.of(network={"followers": 2}, clicks={"table": table, "fill": 0.5})
    network = setting.network.sample
    assert setting.clicks.matching(network) == {"rates_filled": 4, "rows_unmatched": 2}
    assert Setting.of().clicks.matching(network) == {}


@pytest.mark.parametrize("name", ["All", "Grand Total", "mean"])
def test_a_margin_is_no_ad_unless_it_is_listed(read, name):
    text = f"user,a,b,{name}\nann,0.1,0.3,0.2\n"
    with pytest.raises(InputError, match="may sum up the others"):
        read(text)
    assert read(text, columns=["user", "a", "b", name]).ads == ("a", "b", name)


def test_percent_is_a_unit_only_where_it_reads_as_one(read):
    assert read("user,ad,pct_ctr\nann,a,0.5\n").rates.tolist() == [[0.005]]
    assert read("user,10% off,hatsPct\nann,0.5,0.5\n").rates.tolist() == [[0.5, 0.005]]
    assert read("user,corporate_pct_off,Low rate % APR\nann,0.5,0.5\n").rates.min() == 0.5


def test_a_saved_index_names_the_users_of_a_frame_that_was_read_back():
    saved = pd.DataFrame({"hats": [0.1, 0.2]}, index=[7, 5]).to_csv()
    table = read_rate_table(pd.read_csv(io.StringIO(saved)))
    assert table.for_users(["5", "7"]).tolist() == [[0.2], [0.1]]
