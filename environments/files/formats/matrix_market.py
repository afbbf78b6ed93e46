"""Read Matrix Market, through SciPy."""

import io
from pathlib import Path

import numpy as np
import pyarrow as pa
from scipy import sparse
lazy from scipy.io import mminfo, mmread

from ...network import Direction, Network
from ...support.columns import Column
from ...support.errors import InputError
from ...ties import Attributes, read_ties
from ..direction import Claim, settle_direction
from ..limits import check_claim
from ..opening import open_text, parsing


def read_matrix_market(path: Path, edges: Direction | None, weight: Column | None) -> Network:
    """The entry in row a and column b is the edge "a b". Users are numbered from 1."""
    with open_text(path, cost=6) as file:
        content = f"{file.read()}\n".encode()
    if b"\0" in content:  # SciPy's parser crashes on one
        raise InputError("this is not valid Matrix Market (it has a NUL byte); export it again")
    with parsing("Matrix Market"):
        users, columns, entries, _, field, symmetry = mminfo(io.BytesIO(content))
        if users != columns or field == "complex":
            raise InputError(
                f"the matrix is {users:,} by {columns:,} and {field}; "
                "give real numbers, with a row and a column for each user"
            )
        check_claim(users, len(content))
        if entries > len(content):
            raise InputError(
                f"the header claims {entries:,} entries that are not there; correct it"
            )
        matrix = sparse.coo_array(mmread(io.BytesIO(content)))
    del content
    mutual = symmetry == "symmetric"
    listed = matrix.row >= matrix.col if mutual else slice(None)  # SciPy adds the other half
    first, second, values = matrix.row[listed], matrix.col[listed], matrix.data[listed]
    attributes = Attributes(
        [] if field == "pattern" else ["weight"],
        lambda place: pa.chunked_array([values.astype(np.float64)]),
        lambda row: f"the entry {first[row] + 1} {second[row] + 1}",
    )
    direction = settle_direction(edges, [Claim("mutual", "the symmetric matrix")] * mutual)
    ids = list(map(str, range(1, users + 1)))
    return Network.from_edges(ids, first, second, direction, read_ties(attributes, weight))
