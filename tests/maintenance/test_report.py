import os
import re
import subprocess
import sys
from base64 import b64decode
from html.parser import HTMLParser
from pathlib import Path
from xml.etree import ElementTree

import pytest

import kbedit
from kbedit.resources import SAMPLES
from tests.consulting.bases import TIE

pytestmark = pytest.mark.usefixtures("qapp")

WARD = """\
# A ward, made up
input fever(?p) "Is there a fever?"
input age(?p, 0 to 120) "Age"
goal flu(?p) "Influenza"

# From the winter audit.
feverish: fever(?p) -> flu(?p) 59 of 99
trial feverish success
frail: fever(?p) & age(?p, ?a) & ?a >= 80 -> flu(?p) [0.8, 0.9]

case Ann {
  fever(Ann)
  age(Ann, 85)
  expect flu(Ann) [0.8, 0.9]
}
case Bartholomew {
  fever(Bartholomew)
  expect flu(Bartholomew) [0, 0.1]
}
"""


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.addresses, self.ids, self.pieces = set(), [], set(), []
        self.feed(path.read_text("utf-8"))
        self.text = " ".join("".join(self.pieces).split())

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.pieces.append(" " * (tag in ("td", "br", "p")))
        self.addresses += [value for name, value in attributes if name in ("src", "href")]
        self.ids |= {value for name, value in attributes if name == "id"}

    def handle_data(self, data):
        self.pieces.append(data)


@pytest.fixture
def page_of(tmp_path):
    def write(kb, case=None):
        kb = kbedit.loads(kb) if isinstance(kb, str) else kb
        kb.report(tmp_path / "out.html", case)
        return Page(tmp_path / "out.html")

    return write


def test_it_holds_the_words_the_rules_the_cases_and_a_place_to_sign(page_of):
    page = page_of(WARD)
    for words in (
        "A ward, made up",
        "Age a number from 0 to 120",
        "Is there a fever? yes 60% #1 60/100 40% 40/100 ☐ From the winter audit. feverish",
        "50 to 69% seen in 60 of 100",  # Wilson's interval, with the logged trial
        "Case Ann 1 of 1 expected result met",
        "Influenza probably true 80 to 90%",
        "overridden by rule 2",
        "failed test in case Bartholomew",
        "Signature",
    ):
        assert words in page.text
    assert sum(each.startswith("data:image/svg") for each in page.addresses) == 2


def test_a_report_on_one_case_tells_nothing_of_another(page_of):
    text = page_of(WARD, "Ann").text
    assert "Influenza probably true 80 to 90%" in text
    assert "Bartholomew" not in text


@pytest.mark.parametrize("path", sorted(SAMPLES.rglob("*.kb")), ids=lambda path: path.name)
def test_a_sample_needs_nothing_outside_its_file(page_of, path):
    page = page_of(kbedit.load(path))
    assert all(each.startswith("data:") or each[1:] in page.ids for each in page.addresses)
    assert "Sign-off" in page.text


def test_users_text_stays_text(page_of):
    odd = "<script>x</script> &amp; {{ 7 * 7 }} </style></title>"
    text = f'# {odd}\ninput a(?p) "{odd}"\n# {odd}\n"{odd}": a(?p) -> q(?p, "{odd}")\n'
    page = page_of(text + f'case "{odd}" {{\n  a("{odd}")\n}}\n')
    assert "script" not in page.tags
    assert page.text.count(odd) >= 7


def test_the_version_follows_the_text_but_not_its_line_endings(page_of):
    texts = (WARD, WARD.replace("\n", "\r\n"), WARD.replace("0.8, 0.9", "0.8, 0.91"))
    first, same, other = (re.search(r"version (\w{12})", page_of(t).text)[1] for t in texts)
    assert first == same != other


@pytest.mark.parametrize("name", ["out.html", "out.pdf"])
def test_only_its_own_untouched_report_is_replaced_unasked(tmp_path, name):
    kb, path = kbedit.loads(WARD), tmp_path / name
    kb.report(path)
    kb.report(path, "Ann")
    path.write_bytes(annotated := path.read_bytes() + b"Signed, the expert")
    with pytest.raises(FileExistsError):
        kb.report(path)
    assert path.read_bytes() == annotated
    kb.report(path, force=True)
    assert path.read_bytes().startswith(b"%PDF" if name == "out.pdf" else b"<!DOCTYPE html>")


@pytest.mark.parametrize(("name", "case"), [("out.docx", None), ("out.html", "Anne")])
def test_a_wrong_name_is_refused(tmp_path, name, case):
    with pytest.raises(kbedit.KBError, match="did you mean Ann" if case else r"\.html or \.pdf"):
        kbedit.loads(WARD).report(tmp_path / name, case)
    assert not (tmp_path / name).exists()


def test_rules_about_one_class_and_values_that_are_ruled_out_are_told_briefly(page_of):
    text = page_of(
        "goal dx(?p, {Flu, Cold, Gout})\nhot(?p) -> dx(?p, Flu) [0.7]\n"
        "hot(?p) -> dx(?p, Cold) [0.3]\n"
        "young(?p) -> not dx(?p, Gout)\ncase Ann {\nhot(Ann)\nyoung(Ann)\n}\n"
    ).text
    assert "Hot 70% #1 30% #2 ☐" in text
    assert "No. Young Dx How sure 3 yes not Gout always ☐" in text
    assert "Dx: Cold" in text and "Dx: Gout" not in text


def test_a_score_is_told_criterion_by_criterion(page_of):
    score = (
        'score s(?p) "Risk" {\n1: old(?p)\n2: pale(?p)\n4: cold(?p)\n}\ns(?p) >= 1 -> stay(?p)\n'
    )
    text = page_of(score + "case Ann {\nold(Ann)\nnot pale(Ann)\n}\n", "Ann").text
    assert "Risk: 1 to 5 Points For Here 1 old met 2 pale not met 4 cold not known" in text


@pytest.mark.parametrize("case", [None, "Ann"])
def test_the_whole_opening_comment_is_in_it(page_of, case):
    text = page_of(kbedit.load(SAMPLES / "breathlessness.kb"), case).text
    assert "This is no medical advice. The counts are made up: they describe 2,000 imag" in text
    ruled = "\n# =====\n# Ward\n# =====\n#\n# Made up.\n#\n# Do not use.\n\n# A note.\n"
    assert page_of(ruled + TIE).text.count("Made up. Do not use.") == 1


def test_a_tie_is_told_as_a_tie(page_of):
    text = page_of(TIE, "Ann").text
    assert "Dx: Cold tied for likeliest" in text
    assert "Dx: Flu tied for likeliest" in text
    assert "the likeliest" not in text


def test_a_report_on_one_case_names_nobody_whom_only_plain_facts_or_other_cases_name(page_of):
    text = """\
input fever(?p)
goal risk(?p)
goal give(?p, ?d)
goal close_ward
Bartholomew_is_hot: fever(Bartholomew) 9 of 10
trial Bartholomew_is_hot success
contact(Ann, Bartholomew)
fever(Cornelia)
eases(Linctus, Cough)
contact(?p, ?q) & fever(?q) -> risk(?p) [0.6, 1]
fever(?p) -> close_ward [0.5, 1]
has(?p, ?s) & eases(?d, ?s) -> give(?p, ?d)
case Ann {
  has(Ann, Cough)
}
case Desmond {
  contact(Desmond, Eleanor)
}
"""
    page = page_of(text, "Ann")
    graphs = [b64decode(a.partition(",")[2]).decode() for a in page.addresses if "svg" in a[:20]]
    assert len(graphs) == 3
    everything = " ".join([page.text, *graphs])
    assert re.findall("Bartholomew|Cornelia|Desmond|Eleanor", everything) == []
    assert "Linctus" in page.text
    assert "Withheld1" in graphs[1]
    assert "Bartholomew" in page_of(text).text


def test_a_graph_is_well_formed_whatever_its_names(page_of):
    odd = "</text><script>&amp; 麻雀"
    page = page_of(f'a("{odd}")\na(?p) -> q(?p) [0.5, 0.9]\n')
    [address] = [each for each in page.addresses if each.startswith("data:")]
    root = ElementTree.fromstring(b64decode(address.partition(",")[2]))
    assert f'q("{odd}")' in " ".join(" ".join(root.itertext()).split())
    assert not [each for each in root.iter() if "script" in each.tag]


def test_a_web_page_with_its_graphs_needs_no_qt(tmp_path):
    (tmp_path / "ward.kb").write_text(WARD)
    script = """
import sys
sys.modules["PySide6"] = None
import kbedit
from kbedit.cli.main import main
kbedit.load("ward.kb").report("python.html")
sys.argv[1:] = ["report", "ward.kb", "-o", "command.html"]
sys.exit(main())
"""
    environment = os.environ | {"PYTHONPATH": str(Path(kbedit.__file__).parents[1])}
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, env=environment, check=True)
    for name in ("python.html", "command.html"):
        assert (tmp_path / name).read_text("utf-8").count("data:image/svg") == 2


def test_the_vocabulary_gives_the_statements_that_the_rules_use(page_of):
    text = page_of(
        'input wet(?p) "Wet?" as "?p is wet" else "?p is dry"\nnot wet(?p) -> q(?p)'
    ).text
    assert "Wet? yes or no. In rules: “P is wet”. For no: “P is dry”" in text
    assert "No. P is wet Q How sure 1 no yes always" in text
