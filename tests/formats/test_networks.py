from pathlib import Path
from random import Random

import pyagrum
import pytest

import kbedit
from kbedit.bayes.model import Model
from kbedit.bayes.posterior import Posterior
from kbedit.formats.bif import bif_to_kb
from kbedit.formats.bif_export import network_to_bif
from kbedit.formats.importing import import_file
from kbedit.language.document.document import Document
from kbedit.language.parsing.parser import parse_query
from kbedit.language.syntax.diagnostics import KBError
from kbedit.language.syntax.model_statements import Table, VariableDeclaration
from kbedit.language.syntax.terms import Atom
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
        ("garden.bif", "variable hose", "variable hose, left", 7, "needs double quotes"),
        ("garden.bif", "{ none,", "{ 1,000,", 4, "needs double quotes"),
        ("garden.bif", "0.7, 0.3;", "0.7, 0.3", 22, "expected `;`"),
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


AWKWARD = [
    *("a b", "a_b", "a  b", "a_b_2", "x//y", "/*", "(0,5]", "[0,5)", "table", "_table", "Property"),
    *(
        "麻雀",
        "é",
        "e",
        "|",
        "_",
        "<5",
        ">5",
        'a"b',
        "a\nb",
        "a\\",
        "1e",
        "1a",
        "0-3",
        "2",
        "07",
        "0.5",
    ),
]


def awkward_model(values):
    """Each name is a variable, and a parent of the next."""
    random, statements, parents = Random(3), [], ()
    for name in AWKWARD:
        weights = [[random.randint(1, 9) for _ in values] for _ in (values if parents else [0])]
        rows = tuple(
            ((value,) * len(parents), tuple(weight / sum(row) for weight in row))
            for value, row in zip(values, weights, strict=False)
        )
        statements += [VariableDeclaration(name, values), Table((name,), parents, rows)]
        parents = (name,)
    return Model(statements)


def test_export_and_import_keep_awkward_names():
    model = awkward_model((*AWKWARD, 2, 0.5, -1, 1e-7, 10**20))
    again = model_of(bif_to_kb(network_to_bif(model.network)))
    assert again.variables == model.variables
    assert again.marginal("0.5") == pytest.approx(model.marginal("0.5"))


@pytest.mark.parametrize(
    "values", [(*AWKWARD, 2, 0.5, -1, 1e-7, 10**20), (1, 0), (2, 1, 0, 7), ("never",)], ids=len
)
def test_pyagrum_loads_an_export_and_gives_the_same_posteriors(values, tmp_path):
    model = awkward_model(values)
    (tmp_path / "a.bif").write_text(network_to_bif(model.network), encoding="utf-8")
    peer = pyagrum.loadBN(str(tmp_path / "a.bif"))
    assert peer.size() == len(AWKWARD)
    inference = pyagrum.LazyPropagation(peer)
    inference.setEvidence({len(AWKWARD) - 1: 0})
    posterior = Posterior(model.network, [Atom("=", (AWKWARD[-1], values[0]))])
    for number, name in enumerate(AWKWARD):
        found = inference.posterior(number).tolist()[: len(values)]
        assert found == pytest.approx(posterior.marginal(name).tolist(), abs=1e-6)


def test_respelt_names_stay_readable():
    text = network_to_bif(model_of(GARDEN).network)
    assert "{ none, lt_7.5, Heavy_Hail };" in text
    assert '// The value lt_7.5 stands for "<7.5"\n' in text


@pytest.mark.parametrize(
    ("name", "few", "many"),
    [
        ("km", "(0, 50]", "(50, 200]"),
        ("total km", "a few", "very many"),
        ("total road", "[0, 50)", "[50, inf)"),
        ("length (km, total)", "(-0.001,50.0]", "a) many"),
    ],
)
def test_names_with_no_quotes_as_pgmpy_writes_them(name, few, many):
    text = f"""network unknown {{ }}
        variable {name} {{ type discrete [ 2 ] {{ {few}, {many} }}; }}
        variable road {{ type discrete [ 2 ] {{ smooth, rough }}; }}
        variable wear {{ type discrete [ 2 ] {{ high, low }}; }}
        probability ( {name} ) {{ table 0.25, 0.75 ; }}
        probability ( road ) {{ table 0.6, 0.4 ; }}
        probability ( wear | road, {name} ) {{
            ( smooth, {few} ) 0.1, 0.9;
            ( rough, {few} ) 0.2, 0.8;
            ( smooth, {many} ) 0.6, 0.4; ( rough, {many} ) 0.7, 0.3;
        }}"""
    model = model_of(bif_to_kb(text))
    assert model.variables[name] == (few, many)
    assert model.marginal("wear")["high"] == pytest.approx(0.25 * 0.14 + 0.75 * 0.64)


@pytest.mark.parametrize("rest", ["", "default 0.5, 0.5;"])
def test_a_noisy_max_node_is_refused_by_name(changed, rest):
    with pytest.raises(KBError, match="19:1: error: `puddles` is a noisy-MAX node"):
        changed("garden.bif", "(none, TRUE) 0.7, 0.3;", f"property function max; {rest}")


def test_a_noisy_max_node_with_every_row_is_read(changed):
    assert is_garden(changed("garden.bif", "(none, TRUE)", "property function max; (none, TRUE)"))


def test_old_xmlbif_is_refused_by_its_version(tmp_path):
    (tmp_path / "old.xml").write_text(
        '<?XML VERSION="1.0"?>\n<BIF><NETWORK><VARIABLE><NAME>a</NAME><VALUE>b</VALUE></VARIABLE>\n'
        "<PROBABILITY><FOR>a</FOR><TABLE>1</TABLE></PROBABILITY></NETWORK></BIF>"
    )
    with pytest.raises(KBError, match=r"3:1: .*version 0\.2"):
        import_file(tmp_path / "old.xml")


def one_row(numbers):
    values = ", ".join(f"v{n}" for n in range(len(numbers)))
    return bif_to_kb(
        f"variable x {{ type discrete [{len(numbers)}] {{ {values} }}; }}\n"
        f"probability ( x ) {{ table {', '.join(map(str, numbers))}; }}"
    )


@pytest.mark.parametrize("row", [[0.33] * 3, [0.17] * 6, [0.13, 0.88], [0.033] * 30], ids=len)
def test_rounded_rows_are_scaled_and_marked(row):
    text = one_row(row)
    assert model_of(text).marginal("x")["v0"] == pytest.approx(row[0] / sum(row))
    assert "# Rounded rows were scaled" in text


@pytest.mark.parametrize(
    "row", [[0.5, 0.49], [0.33, 0.33, 0.32], [0.331, 0.33, 0.33], [0.03] * 30], ids=sum
)
def test_a_miss_that_rounding_cannot_explain_is_refused(row):
    with pytest.raises(KBError, match="sums to"):
        one_row(row)


def test_a_row_too_long_for_a_line_is_refused_by_that_limit():
    with pytest.raises(KBError, match="a line may have at most"):
        one_row([1 / 6000] * 6000)


def test_a_table_of_280_000_cells_with_every_digit_imports_loads_and_answers():
    sizes = {"a": 40, "b": 70, "c": 100}
    text = "".join(
        f"variable {name} {{ type discrete [{size}] {{ {' '.join(map(str, range(size)))} }}; }}"
        for name, size in sizes.items()
    )
    for name in "ab":
        text += f"probability ( {name} ) {{ table {f'{1 / sizes[name]} ' * sizes[name]}; }}"
    row = " ".join(str(n / 5050) for n in range(1, 101))
    text += f"probability ( c | a, b ) {{ default {row}; (0, 0) 1 {'0 ' * 99}; }}"
    answer = kbedit.loads(bif_to_kb(text)).prob("P(a = 0 & b = 0 | c = 0)")
    assert answer == pytest.approx(1 / (1 + 2799 / 5050))
