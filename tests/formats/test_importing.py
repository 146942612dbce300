import re
from pathlib import Path
from random import Random

import pytest

from kbedit.formats.importing import import_file
from kbedit.language.document.document import Document
from kbedit.language.syntax.diagnostics import KBError

HERE = Path(__file__).parent
FIXTURES = [*sorted((HERE / "networks").iterdir()), HERE / "problog" / "burglary.pl"]
ODDITIES = [b"\0", b"\xff", b'"', b"'", b"/*", b"(" * 300, b"9" * 5000, b"1e999", b"-", b"_", b"="]
ODDITIES += [b"\\+", b"\\", b"\r", "²\u2028“é".encode(), b"&x;", b"::", b".", b"?"]


def mangled(data, random):
    pieces = re.findall(rb"\w+|\W", data)
    for _ in range(random.randint(1, 3)):
        at = random.randrange(len(pieces))
        new = [[], [random.choice(pieces)], [random.choice(ODDITIES)], pieces[at : at + 9] * 2]
        pieces[at : at + random.choice([0, 1, 1, 7])] = random.choice(new)
    return b"".join(pieces[: random.choice([None] * 9 + [at])])


@pytest.mark.parametrize("fixture", FIXTURES, ids=lambda path: path.name)
def test_any_bytes_give_sound_text_or_diagnostics(fixture, tmp_path):
    random, path, refused = Random(6), tmp_path / fixture.name, 0
    for turn in range(120):
        path.write_bytes(
            mangled(fixture.read_bytes(), random) if turn % 30 else random.randbytes(turn)
        )
        try:
            text = import_file(path)
        except KBError as error:
            refused += 1
            assert error.diagnostics
            assert all(found.line >= 1 and found.path == str(path) for found in error.diagnostics)
        else:
            assert Document(text).errors() == []
    assert 0 < refused < 120


def test_an_unknown_suffix_lists_the_known_ones(tmp_path):
    (tmp_path / "a.net").write_text("net {}")
    with pytest.raises(KBError, match=r"\.bif \.xml"):
        import_file(tmp_path / "a.net")
