import csv
import gzip
import io

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from adcascade.environments.files import lines, read_network
from adcascade.environments.network import id_order
from adcascade.environments.support.errors import InputError

from .forms import follows

NUMBERS = {("1", "2"), ("2", "10"), ("3", "2")}
NAMES = {("ann", "bob"), ("bob", "cy")}


@pytest.mark.parametrize(
    "text",
    [
        "1 2\n2 10\n3 2",
        "1,2\r\n2,10\r\n3,2\r\n",
        "1;2\r2;10\r3;2\r",
        "1|2\n2|10\n3|2\n",
        "\ufeff1\t2\n2\t10\n3\t2\n",
        "  1   2 \n  2\t10\n\n  3 2\n",
        "1\t2\n2 10\n3\t2\n",
        '"1", "2"\n"2", "10"\n"3", "2"\n',
        "# Directed graph, 4 nodes\n\n# FromNodeId\tToNodeId\n1\t2\n2\t10\n# more\n3\t2\n",
        "% asym unweighted\n% 3 4 4\n1 2 \n2 10 \n3 2 \n",
        "#my edges\n1 2 # met at work\n#a longer note\n2 10\n3 2\n",
        "1 2 {'weight': 0.5, 'kind': 'a b'}\n2 10 {}\n3 2 {'weight': 1}\n",
        "1 2 0,5\n2 10 1,5\n3 2 2,5\n",
        "1,2,a;b\n2,10,a;c\n3,2,b;c\n",
        "1\t2\t2024-01-01 10:00\n2\t10\t\n3\t2\t2024-01-02\n",
        "Follower graph of 2024\n1 2\n2 10\n3 2\n",
        "voter,candidate\n1,2\n2,10\n3,2\n",
        "weight,node_1,node_2\n5,1,2\n5,2,10\n5,3,2\n",
        ",0,1\n0,1,2\n1,2,10\n2,3,2\n",
        "Target,Source,Type\n2,1,Directed\n10,2,Directed\n2,3,Directed\n",
        "sep=;\nMy export;\n;\nfrom;to\n1;2\n;\n2;10\n3;2\n;\n",
        '"# a comment, saved by a spreadsheet",\nfrom,to\n1,2\n#note,\n2,10\n3,2\n',
        "from,to\n1,2,\n2,10\n3,2,,\n",
        'from,to,note\n1,2,"two\n\n# lines"\n2,10,5" disk\n3,2,\n',
    ],
)
def test_every_way_to_write_a_list_gives_the_same_network(read, text):
    network = read(text, "follows")
    assert network.ids == ["1", "2", "3", "10"]
    assert follows(network) == NUMBERS


@pytest.mark.parametrize(
    "text",
    [
        "follower,followee\nann,bob\nbob,cy\n",
        "Followed ID;Follower ID\nbob;ann\ncy;bob\n",
        "since,influencer,weight,follower\n2020,bob,1,ann\n2021,cy,1,bob\n",
        "id,user,follows\n1,ann,bob\n2,bob,cy\n",
        "user_id,follower_id\nbob,ann\ncy,bob\n",
        "follower_name,follower_id,followee_id,followee_name\nA,ann,bob,B\nB,bob,cy,C\n",
        "# followee follower\nbob ann\ncy bob\n",
        "#follower,followee\nann,bob\nbob,cy\n",
        "Who follows whom\nfollower followee\nann bob\nbob cy\n",
    ],
)
def test_a_header_can_give_the_direction(read, text):
    assert follows(read(text)) == NAMES


@pytest.mark.parametrize(
    "text",
    [
        "% sym unweighted\n1 2\n",
        "# Undirected graph: x.txt\n1\t2\n",
        "Source,Target,Type\n1,2,Undirected\n",
    ],
)
def test_a_file_can_declare_itself_undirected(read, text):
    assert follows(read(text)) == follows(read(text, "mutual")) == {("1", "2"), ("2", "1")}
    with pytest.raises(InputError, match='says "mutual", but the edges setting says "follows"'):
        read(text, "follows")


def test_direction_is_never_guessed(read):
    with pytest.raises(InputError, match="say what an edge"):
        read("source,target\n1,2\n")
    with pytest.raises(InputError, match="'followee, follower' says \"influences\""):
        read("followee,follower\n1,2\n", "follows")
    assert follows(read("1,2\n", "influences")) == {("2", "1")}


def test_ids_stay_as_typed(read):
    network = read(
        'NA,null\n007,7\n"Lee, Ann",C#\n#tag,1234567890123456789\n"#7",Bob Ray\n', "follows"
    )
    assert follows(network) == {
        ("NA", "null"),
        ("007", "7"),
        ("Lee, Ann", "C#"),
        ("#tag", "1234567890123456789"),
        ("#7", "Bob Ray"),
    }
    assert network.ids == sorted(network.ids, key=id_order)


def test_an_accent_is_one_user_however_it_is_stored(read):
    assert read("Jos\u00e9,ann\nann, Jose\u0301\n", "follows").ids == ["Jos\u00e9", "ann"]


def test_self_loops_and_repeats_are_counted(read):
    network = read("1 2\n1 2\n3 3\n2 1\n", "follows")
    assert (network.users, network.edges) == (3, 2)
    assert (network.self_loops_dropped, network.repeats_dropped) == (1, 1)


def test_gzip(read):
    assert follows(read(gzip.compress(b"ann bob\nbob cy\n"), "follows", "E.TXT.GZ")) == NAMES


def test_parquet(read):
    frame = pd.DataFrame({"at": 0.5, "followee": [2.0, 10.0, 2.0], "follower": [1, 2, 3]})
    assert follows(read(frame.to_parquet(), name="edges.parquet")) == NUMBERS
    frame.loc[1, "followee"] = None
    with pytest.raises(InputError, match="row 2: an id is missing"):
        read(frame.to_parquet(), name="edges.parquet")
    frame.loc[1, "followee"] = 1234567890123456789.0
    with pytest.raises(InputError, match="store ids as text"):
        read(frame.to_parquet(), name="edges.parquet")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("# note\n\n1 2\n\n3\n4 5\n", "line 5 .* should have 2 values"),
        ("3\n1 2\n4 5\n", "line 1 does not fit"),
        ("\t2\n1\t2\n4\t5\n", "line 1 does not fit"),
        ("ann\nann,bob\nbob,cy\n", "line 1 does not fit"),
        ("ann,bob\nfrom,to\nbob,cy\n", "line 1 does not fit"),
        ("from,to\nLee, Ann,bob\n", "line 2 .* put quotes"),
        ("from to\n1 2 3\n2 3 4\n", "line 2 .* should have 2 values"),
        ('from,to,note\n1,2,"a\nb"\n3,,c\n', "line 4: an id is missing"),
        ('from,to\n1,"2\n3,4\n', "line 2 opens a quote"),
        ('from,to,note\n1,2,"a\n3,4,b\n5,6,"c\n', "line 2 opens a quote"),
        ("from,to\n1,2\nfrom,to\n3,4\n", "line 3 repeats the header"),
        ("from,to\nann,bob\n#ann,cy\n", "line 3: '#ann' may be an id or start a comment"),
        ("1 2\n#2 3\n", "line 2: '#2' may be an id"),
        ("1,2\n#N/A,3\n", "line 2: '#N/A' is a spreadsheet's error"),
        ("1,2\n1.23457E+18,3\n", "line 2: a spreadsheet rounded"),
        ("1,2.0\n2,3.0\n", "write both as whole numbers"),
        ("who,whom\nann,bob\n", "line 1 .* may be a header or a title, or an edge"),
        ("topic,who,whom\n1,2,3\n", "which two of the columns"),
        ("Source,Target,Type\n1,2,Directed\n2,3,Undirected\n", "line 3 is undirected and line 2"),
        ("0,1,0\n1,0,1\n0,0,0\n", "adjacency matrix"),
        ("1,2\n2;3\n3;4\n", "line 1 does not fit"),
        ("about 1 2\n2 3\n3 4\n", "line 1 does not fit"),
        ("% bip unweighted\n1 1\n", "number different things"),
        ("1\n2\n", "line 1 has only one value"),
        ("from,to\n", "no rows"),
        ("# nothing\n\n", "no rows"),
    ],
)
def test_what_cannot_be_read_is_named(read, text, message):
    with pytest.raises(InputError, match=rf"edges\.csv: .*{message}"):
        read(text, "follows")


def test_rows_and_line_numbers_carry_across_blocks(read, monkeypatch):
    monkeypatch.setattr(lines, "BLOCK_CHARACTERS", 100)
    text = "from,to,note\n" + "".join(f'{n},{n + 1},"a\nb"\n\n' for n in range(150))
    assert follows(read(text, "follows")) == {(str(n), str(n + 1)) for n in range(150)}
    with pytest.raises(InputError, match="line 452 "):
        read(text + "7\n", "follows")


ids = st.text("ab07é#%,;| \"'", min_size=1, max_size=4).map(lambda name: f"x{name}x")


@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(st.sets(st.tuples(ids, ids), min_size=1, max_size=6), st.sampled_from(",;\t| "))
def test_what_a_csv_writer_saves_is_read_back(tmp_path_factory, pairs, separator):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows([("follower", "followee"), *sorted(pairs)])
    path = tmp_path_factory.mktemp("saved") / "edges.csv"
    path.write_bytes(text.getvalue().encode())
    assert follows(read_network(path)) == {(a, b) for a, b in pairs if a != b}
