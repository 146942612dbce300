import json
from pathlib import Path
from random import Random

import pytest

from kbedit.bayes.errors import ModelError
from kbedit.bayes.model import Model
from kbedit.formats.bif import bif_to_kb
from kbedit.formats.bif_export import network_to_bif
from kbedit.formats.importing import import_file
from kbedit.language.document.document import Document
from kbedit.language.parsing.parser import parse_query
from kbedit.language.syntax.diagnostics import KBError
from tests.bayes.random_models import model_of, random_statements

NETWORKS = Path(__file__).parent / "networks"
GARDEN = """
variable rain in {none, "<7.5", "Heavy/Hail"}
variable hose in {"TRUE", "FALSE"}
variable puddles in {0, 1}
P(rain) { 0.5 0.3 0.2 }
P(hose) { 0.4 0.6 }
P(puddles | rain, hose) {
  none, "TRUE": 0.7 0.3
  none, "FALSE": 1 0
  "<7.5", "TRUE": 0.45 0.55
  "<7.5", "FALSE": 0.6 0.4
  "Heavy/Hail", "TRUE": 0.05 0.95
  "Heavy/Hail", "FALSE": 0.1 0.9
}
"""


@pytest.fixture
def changed(tmp_path):
    """Imports a fixture with each old text replaced by the new one after it."""

    def import_changed(name, *pairs, encoding="utf-8", suffix=None):
        text = (NETWORKS / name).read_text()
        for old, new in zip(pairs[::2], pairs[1::2], strict=True):
            assert old in text
            text = text.replace(old, new)
        (tmp_path / name).write_bytes(text.encode(encoding))
        return import_file(tmp_path / name, suffix)

    return import_changed


def is_garden(text):
    return Document(text).statements() == Document(GARDEN).statements()


@pytest.mark.parametrize("path", sorted(NETWORKS.iterdir()), ids=lambda path: path.name)
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_every_format_gives_the_same_network(changed, path, ending):
    assert is_garden(changed(path.name, "\n", ending))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_bif_in_any_usual_encoding(changed, encoding):
    assert "variable grêle in" in changed("garden.bif", "rain", "grêle", encoding=encoding)


def test_xmlbif_may_be_named_as_bif(changed):
    assert is_garden(changed("garden.xml", suffix=".bif"))


def test_a_default_row_fills_only_the_gaps(changed):
    assert is_garden(changed("garden.bif", "(none, TRUE)", "default"))


def test_bif_values_may_hold_spaces_and_numerals_stay_as_written(changed):
    text = changed("garden.bif", "none", "very little", "{ 0, 1 }", "{ 01, 2.0 }")
    assert '{"very little", ' in text
    assert '{"01", "2.0"}' in text


def test_genie_titles_become_comments():
    assert "}  # Hose left on\n" in import_file(NETWORKS / "garden.xdsl")


def test_a_deterministic_node(changed):
    node = """<deterministic id="wet"><state id="no"/><state id="yes"/><parents>rain hose</parents>
        <resultingstates>yes no yes yes yes yes</resultingstates></deterministic></nodes>"""
    model = model_of(changed("garden.xdsl", "</nodes>", node))
    assert model.answer(parse_query("P(wet = no)")) == pytest.approx(0.5 * 0.6)


@pytest.mark.parametrize(
    ("name", "old", "new", "line", "cause"),
    [
        ("garden.bif", "(none, TRUE)", "(nine, TRUE)", 21, "`rain` has no value `nine`"),
        ("garden.bif", "(none, TRUE)", "(none)", 21, "needs 2 labels"),
        ("garden.bif", "(none, TRUE)", "(<7.5, FALSE)", 21, "for the second time"),
        ("garden.bif", "(none, TRUE) 0.7, 0.3;", "", 19, 'row for none, "TRUE" is missing'),
        ("garden.bif", "0.7, 0.3", "0.7, 0.7", 19, "sums to 1.4"),
        ("garden.bif", "0.7, 0.3", "0,7, 0,3", 21, "`7` is not a probability"),
        ("garden.bif", "0.7, 0.3", "NaN, 0.3", 21, "`NaN` is not a probability"),
        ("garden.bif", "[ 3 ]", "[ 4 ]", 4, "but lists 3"),
        ("garden.bif", "| rain", "| snow", 19, "`snow` is not a declared variable"),
        ("garden.bif", "( hose )", "( hose, rain | puddles )", 16, "is for one variable"),
        ("garden.bif", "variable hose", "variable rain", 7, "declared twice"),
        ("garden.bif", "// A", "/* A", 1, "never closed"),
        ("garden_javabayes.bif", "(1) ;", "(1)", 10, "does not end with `;`"),
        ("garden_javabayes.bif", " 0.9 ;", ";", 23, "needs 12 numbers, but has 11"),
        ("garden.xml", 'TYPE="nature"', 'TYPE="decision"', 10, "`rain` is a `decision` node"),
        ("garden.xml", '"0.3"', '"0.2"', 7, "only 0.3 is read"),
        ("garden.xml", "0.4 0.6<", "0,4 0,6<", 18, "a decimal point"),
        ("garden.xml", "</BIF>", "</BUF>", 24, "mismatched tag"),
        ("garden.xml", "]>", '<!ENTITY a "aaaa">]>', 6, "the entity `a`"),
        ("garden.xml", "]>", '<!ENTITY b SYSTEM "other.xml">]>', 6, "the entity `b`"),
        ("garden.xdsl", "</nodes>", '<noisymax id="n"/></nodes>', 18, "`n` is a `noisymax` node"),
        ("garden.xdsl", "</nodes>", "</nodes><dynamic/>", 18, "dynamic network"),
        ("garden.xdsl", "<genie ", '<genie app="aGrUM 3.3.1" ', 13, "`puddles` are in doubt"),
        ("garden.xdsl", "ISO-8859-1", "no-such", 1, "encoding"),
        ("garden.xdsl", "smile", "html", 3, "neither XMLBIF nor"),
    ],
)
def test_refusals_name_the_file_the_line_and_the_cause(changed, name, old, new, line, cause):
    with pytest.raises(KBError) as refusal:
        changed(name, old, new)
    (found,) = refusal.value.diagnostics
    assert (Path(found.path).name, found.line) == (name, line)
    assert cause in found.cause


def test_a_default_row_cannot_blow_up():
    names = [f"v{n}" for n in range(30)]
    text = "".join(f"variable {name} {{ type discrete [2] {{ a, b }}; }}" for name in names)
    with pytest.raises(KBError, match="cells"):
        bif_to_kb(f"{text} probability ( {' '.join(names)} ) {{ default 0.5 0.5; }}")


def test_names_stay_names(changed):
    text = changed("garden.xml", "none", 'x"}\nobserve hose # “\\')
    assert model_of(text).variables["rain"][0] == 'x"}\nobserve hose # “\\'


@pytest.mark.parametrize("seed", range(25))
def test_export_keeps_the_joint_distribution(seed):
    statements, values = random_statements(Random(seed))
    model = Model(statements)
    again = model_of(bif_to_kb(network_to_bif(model.network)))
    assert again.joint(list(values)) == pytest.approx(model.joint(list(values)), abs=1e-12)


@pytest.mark.parametrize("name", ["a b", "x//y", "/*", "(0,5]", "table", "property", "麻雀", "|"])
def test_export_keeps_awkward_names(name):
    quoted = json.dumps(name, ensure_ascii=False)
    model = model_of(f"variable {quoted} in {{{quoted}, 2}}\nP({quoted}) {{ 0.25 0.75 }}")
    assert model_of(bif_to_kb(network_to_bif(model.network))).marginal(name) == {
        name: 0.25,
        2: 0.75,
    }


@pytest.mark.parametrize("values", ['"a\\"b", c', '2, "2"'])
def test_export_refuses_what_bif_cannot_spell(values):
    with pytest.raises(ModelError, match="BIF cannot"):
        network_to_bif(model_of(f"variable x in {{{values}}}\nP(x) {{ 0.5 0.5 }}").network)
