"""Logs as people have them."""

import gzip

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from adcascade.environments import InputError
from adcascade.environments.files import is_log, read_log, read_rate_table
from adcascade.environments.files.ids import sort_ids
from adcascade.environments.network import id_order

USUAL = [("ann", "hats", 1, 1), ("ann", "shoes", 2, 1), ("bob", "hats", 1, 0)]
EACH = pd.DataFrame(
    {"user": ["ann", "bob", "ann", "ann"], "ad": ["shoes", "hats", "hats", "shoes"]}
).assign(clicked=[True, False, True, False])


@pytest.fixture
def read(tmp_path):
    def read_text(text, **options):
        (tmp_path / "log.csv").write_text(text, "utf-8")
        return read_log(tmp_path / "log.csv", **options)

    return read_text


def rows(log):
    return list(log.to_frame().fillna("").itertuples(index=False, name=None))


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("user,ad,clicked\nann,shoes,1\nbob,hats,0\nann,hats,1\nann,shoes,0\n", {}),
        (
            "Spring export\n\nTime;User ID;Creative;Campaign;Is Click\n01-01 10:00;ann;shoes;a;"
            "YES\n2024-01-02 10:00;bob;hats;a;no\n;;;;\n9;ann;hats;a;True\n9; ann ;shoes;b;0,0\n",
            {},
        ),
        (
            "id,clicks,impressions,ctr,adName,ad_id,userId\n1,1,2,.9,x,shoes,ann\n"
            "2,0,1,0,x,hats,bob\n3,1.0,1,1,x,hats,ann\n4,0,0,,x,shoes,bob\n",
            {},
        ),
        ("user\tad\tviews\tCTR (%)\nann\tshoes\t2\t50\nbob\thats\t1\t0\nann\thats\t1\t100\n", {}),
        (
            "who,what,hit\nann,shoes,1\nbob,hats,0\nann,hats,1\nann,shoes,0\n",
            {"columns": {"User": "who", "ad": "WHAT", "clicked": "hit"}},
        ),
        (
            "who,what,hit\nann,shoes,1\nbob,hats,0\nann,hats,1\nann,shoes,0\n",
            {"columns": {"user": 1, "ad": 2, "clicks": 3}},
        ),
        (
            "ann shoes 2 1\nbob hats 1 0\n# a remark\nann hats 1 1\n",
            {"columns": {"user": 1, "ad": 2, "impressions": 3, "clicks": 4}},
        ),
    ],
)
def test_every_form_gives_the_same_log(read, text, options):
    log = read(text, **options)
    assert rows(log) == USUAL
    assert log.digest == read_log(EACH).digest


def test_frames_and_other_formats_do_too(tmp_path):
    wide = EACH.assign(tags=[[1], [], [2], [3]], ad=EACH.ad.astype("category"))
    wide.to_parquet(tmp_path / "log.parquet")
    EACH.to_excel(tmp_path / "log.xlsx")
    (tmp_path / "log.csv.gz").write_bytes(gzip.compress(EACH.to_csv().encode()))
    grouped = EACH.groupby(["user", "ad"]).clicked.agg(impressions="size", clicks="sum")
    for source in (wide, grouped, *tmp_path.iterdir()):
        assert rows(read_log(source)) == USUAL
    assert all(map(is_log, tmp_path.iterdir()))


def test_the_shape_of_the_open_bandit_dataset(read):
    header = (
        ",timestamp,item_id,position,click,propensity_score,user_feature_0,user-item_affinity_0"
    )
    lines = [
        f"{n},2019-11-24 00:00:0{n}+00:00,{n % 2 * 14},3,{n // 2},0.01,ab,0.0" for n in range(3)
    ]
    assert rows(read("\n".join([header, *lines]))) == [("", "0", 2, 1), ("", "14", 1, 0)]


@pytest.mark.parametrize("thousands", ['"1,000"', "1.000", "1 000", "1'000", '"1,000.00"', "1e3"])
def test_an_ad_platforms_export(read, thousands):
    header = "Account ID,ad_id,xyz_campaign_id,age,Impressions,Clicks,Spent"
    log = read(f"{header}\n5,70,9,30,{thousands},2,1.4\n5,70,9,35,20,1,0\n")
    assert rows(log) == [("", "70", 1020, 3)]


def test_users_may_be_empty_or_left_out(read):
    text = "user,ad,click\n7,a,1\n,a,0\nann,a,1\n,a,1\n"
    assert rows(read(text)) == [("", "a", 2, 1), ("7", "a", 1, 1), ("ann", "a", 1, 1)]
    assert rows(read(text, columns={"user": "none"})) == [("", "a", 4, 3)]
    assert rows(read("user,ad,click\nNULL,a,1\n,a,0\n")) == [("", "a", 2, 1)]


@pytest.mark.parametrize("gap", ["", "NULL", r"\N", "NA", "nan", "(not set)"])
def test_a_gap_among_numbered_users_is_read_as_the_frame_was(read, gap):
    frame = pd.DataFrame({"user": [10, None, 9], "ad": "a", "click": [1, 1, 0]})
    log = read(frame.to_csv(na_rep=gap))
    assert rows(log) == [("", "a", 1, 1), ("9", "a", 1, 0), ("10", "a", 1, 1)]
    assert log.digest == read_log(frame).digest


def test_a_number_beside_outcomes_must_be_explained():
    tally = pd.concat([EACH] * 3).value_counts().reset_index()
    with pytest.raises(InputError, match="repeats = 'count'"):
        read_log(tally)
    for columns, impressions, clicks in [
        ({"repeats": "count"}, 12, 6),
        ({"impressions": "count"}, 12, 2),
        ({"impressions": "none"}, 4, 2),
    ]:
        totals = read_log(tally, columns=columns).totals()
        assert (totals["impressions"], totals["clicks"]) == (impressions, clicks)


@pytest.mark.parametrize(
    ("body", "line"),
    [
        ("a,1,10,1 a,2,20,2 a,Total,30,3 b,1,90,5", 4),
        ("b,1,90,5 a,Subtotal,30,3 a,1,10,1 a,2,20,2", 3),
        ("a,1,10,1 Total,,10,1", 3),
        ("Total,,500,9 a,1,10,1", 2),
        ("a,1,10,1 b,1,20,2 All,,30,3", 4),
        ("All,,30,3 b,1,20,2 a,1,10,1", 2),
        ("a,1,10,1 b,1,20,2 Overall,all,30,3", 4),
        ("a,1,10,1 a,2,20,2 a,NULL,30,3 b,1,5,2 b,NULL,5,2", 4),
        ("a,All,30,3 a,1,10,1 a,2,20,2 b,All,5,2 b,1,5,2", 2),
        ("a,1,10,1 a,2,20,2 a~Total,,30,3 b,1,90,5", 4),
        ("b,1,90,5 Total~for~a,,30,3 a,1,10,1 a,2,20,2", 3),
    ],
)
def test_a_total_is_refused_wherever_it_stands(read, body, line):
    with pytest.raises(InputError, match=f"line {line} is a total"):
        read("\n".join(["ad,day,impressions,clicks", *body.split()]).replace("~", " "))


def test_the_totals_of_a_rollup_are_refused(read):
    text = (
        "user,ad,impressions,clicks\nann,a,10,1\nann,b,7,0\nbob,a,20,2\nNULL,a,30,3\nNULL,b,7,0\n"
    )
    with pytest.raises(InputError, match="line 7 has NULL for its ad"):
        read(text + "cy,NULL,4,0\n")
    with pytest.raises(InputError, match="rows without a user are totals"):
        read(text)
    assert read(text.replace("30,3", "30,4")).totals()["impressions"] == 74


@pytest.mark.parametrize(
    "name", ["ctrPercent", "CtrPct", "ctrpct", "% CTR", "CTR % (all)", "ctr.pct", "CTR [percent]"]
)
def test_a_rate_is_in_percent_however_its_name_says_so(read, name):
    assert read(f"ad,impressions,{name}\na,10000,0.5\n").totals()["clicks"] == 50


@pytest.mark.parametrize(("found", "lost"), [("bob", "Bob"), ("1003", "01003")])
def test_a_second_spelling_is_refused_beside_the_right_one(read, found, lost):
    log = read(f"user,ad,clicked\n{found},a,0\n{lost},a,1\n")
    with pytest.raises(InputError, match=f"{lost!r} would not count as {found!r}"):
        log.check_spelling([found], ["a"])
    log.check_spelling([found, "ann", "Ann"], ["a"])  # Case tells these users apart.


def test_an_ad_may_be_named_total(read):
    assert len(read("ad,impressions,clicks\nPaste,90,1\nPaste Total,90,2\n").ads) == 2
    assert len(read("ad,impressions,clicks\nAll,90,1\nTargeted,90,2\n").ads) == 2
    assert read("ad,impressions,clicks\na,90,1\nTotal,20,2\nAll,30,2\n").ads == (
        "All",
        "Total",
        "a",
    )


@pytest.mark.parametrize(
    ("last", "message"),
    [
        ("b,3,4", r"line 4 has more clicks \(4\) than impressions \(3\)"),
        ("b,-3,0", "line 4: '-3' in column 'impressions' is negative"),
        ("b,3,-1", "line 4: '-1' in column 'clicks' is negative"),
        ("b,3,1.5", "line 4: '1.5' in column 'clicks' is not a count"),
        ("b,many,1", "line 4: 'many'"),
        ("b,inf,1", "line 4: 'inf'"),
        ("b,1e13,1", "line 4: '1e13'"),
        ("b,3,", "line 4: '' in column 'clicks' is empty"),
        ("b,3", "line 4 .* should have 3 values"),
        (",3,1", "line 4: an id is missing"),
        ("ad,impressions,clicks", "line 4: 'impressions'"),
        ("C,3,1", "line 5: 'c' and 'C' would be two ads"),
        ("Total,19,2", "line 4 is a total"),
    ],
)
def test_a_bad_row_is_an_error_with_its_line(read, last, message):
    with pytest.raises(InputError, match=f"log.csv: {message}"):
        read(f"ad,impressions,clicks\na,9,1\n\n{last}\nc,10,1\n")


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("ad,clicks\na,1\nb,2\n", {}, "line 3 has more clicks.*column of impressions"),
        ("user,ad,hit\nann,a,1\n", {}, "known to hold the clicks"),
        ("ann,a,1\nbob,a,0\n", {}, "known to hold the ad"),
        ("user,ad,rate\nann,a,0.1\n", {}, 'kind = "file"'),
        ("ad,click\na b,1\na\xa0b,0\n", {}, "would be two ads"),
        ("ad,click,n,m\na,1,2,2\n", {"columns": {"impressions": 3, "repeats": 4}}, "keep one"),
        ("ad,click,clicked\na,1,1\n", {}, "both 'click' and 'clicked'"),
        ("ad,impressions,clicks\na,2.000,1\n", {}, "thousands or have decimals"),
        ("ad,impressions,clicks\na,0,0\n", {}, "from 1 to"),
        ("time,ad,click\n1,a,1\n#2,a,0\n", {}, "line 3 may be a row or a comment"),
        ("ad,click\na,1\n", {"columns": ["ad", "click"]}, "by role"),
        ("ad,click\na,1\n", {"columns": {"clik": 2}}, "did you mean 'clicks'"),
        ("ad,click\na,1\n", {"columns": {"user": "who"}}, "no column or attribute 'who'"),
    ],
)
def test_what_is_unclear_is_refused(read, text, options, message):
    with pytest.raises(InputError, match=message):
        read(text, **options)


def test_a_rate_table_with_counts_is_offered_the_log():
    for frame in (EACH, EACH.assign(impressions=1, ctr=0.5)):
        with pytest.raises(InputError, match='kind = "log"'):
            read_rate_table(frame)


@given(st.lists(st.tuples(st.integers(0, 12), st.sampled_from("abc"), st.booleans()), min_size=1))
def test_counts_are_those_of_pandas(impressions):
    frame = pd.DataFrame(impressions, columns=["user", "ad", "click"])
    sums = frame.groupby(["user", "ad"]).click.agg(["size", "sum"])
    assert rows(read_log(frame)) == [(str(u), ad, *row) for (u, ad), *row in sums.itertuples()]


@given(st.lists(st.text("019aZé٣ ", max_size=3)))
def test_ids_are_sorted_as_a_network_sorts_them(names):
    ids, places = sort_ids(pa.array(names, pa.string()))
    assert ids.to_pylist() == sorted(set(names), key=id_order)
    assert np.array(ids.to_pylist())[places].tolist() == names


def test_ads_may_be_an_index_that_parquet_keeps_as_a_range(tmp_path):
    frame = pd.DataFrame(
        {"impressions": [10, 20], "clicks": [1, 2]}, pd.RangeIndex(1, 3, name="ad")
    )
    frame.to_parquet(path := tmp_path / "log.parquet")
    assert is_log(path)
    assert rows(read_log(path)) == [("", "1", 10, 1), ("", "2", 20, 2)]
