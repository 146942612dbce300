import pytest

import kbedit
from kbedit.explain.graphs.sections import folded_graph, sections
from kbedit.language.document.document import Document


def cut(text):
    return [(part.title, len(part.statements)) for part in sections(Document(text))]


@pytest.mark.parametrize(
    "heading", ["# ---- Two. More words", "## Two", "# === Two ===", "# ------\n# Two\n# ------"]
)
def test_a_heading_is_a_comment_with_a_rule_in_it(heading):
    text = f"# Title\n\na\n\n{heading}\n\nb\n\n# A note\nb -> c\n#off: d"
    assert cut(text) == [("At the top", 1), ("Two", 2)]


def test_without_headings_a_commented_paragraph_starts_a_section():
    assert cut("# One\n# more\na\n\nb\n\n# Two\nc\n") == [("One", 2), ("Two", 1)]


def test_an_edge_leads_from_what_gives_a_predicate_to_what_reads_it():
    diagram = folded_graph(sections(Document("## A\na\n## B\na -> b\n## C\nb -> c\n## D\nx -> y")))
    named = {(diagram.node(a).title, diagram.node(b).title) for a, b in diagram.graph.edges}
    assert named == {("A", "B"), ("B", "C")}


def test_each_file_is_a_section_or_several(tmp_path):
    (tmp_path / "rules.kb").write_text("## First\na -> b\n## Second\nb -> c\n")
    (tmp_path / "main.kb").write_text('include "rules.kb"\na\n')
    names = [part.name for part in sections(kbedit.load(tmp_path / "main.kb").document)]
    assert names == ["main.kb", "rules.kb: First", "rules.kb: Second"]
