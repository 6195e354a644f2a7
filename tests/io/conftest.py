import pytest

import tfidf_nb as tn
from tests.io.files import write_files


@pytest.fixture
def read_file(tmp_path):
    def write_and_read(name, data, **keywords):
        write_files(tmp_path, {name: data})
        return tn.read_texts(tmp_path / name, **keywords)[name]

    return write_and_read
