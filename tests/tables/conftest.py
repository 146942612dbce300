import pytest

from kbedit.language.document.document import Document
from kbedit.tables.reading.options import TableOptions
from kbedit.tables.reading.reader import read_table


@pytest.fixture
def read(tmp_path):
    """read(text or bytes, **options) gives the table, as read for the rules `base` if given."""

    def read_(content, base="", name="cases.csv", **options):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_table(path, TableOptions(**options), Document(base).statements())

    return read_


@pytest.fixture
def load(read):
    """load(rules, rows) gives statements and a table whose ids are its `name` column, if any."""

    def load_(base, rows):
        document = Document(base)
        assert not document.errors()
        id_column = "name" if rows.startswith("name,") else None
        return list(document.statements()), read(rows, base, id_column=id_column)

    return load_
