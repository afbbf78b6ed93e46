import pytest

from adcascade.environments.files import read_network


@pytest.fixture
def read(tmp_path):
    def read(content, edges=None, name="edges.csv", **options):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_network(path, edges, **options)

    return read
