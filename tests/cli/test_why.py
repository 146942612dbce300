from tests.explain.bases import DIAMONDS, NIXON, TWEETY


def test_why_prints_the_tree(kbedit, write):
    result = kbedit("why", write("a.kb", NIXON), "pacifist")
    assert (result.status, result.err) == (0, "")
    assert result.out.startswith("Pacifist: in dispute (47 to 53%).\nIt is supported by “quaker”")
    assert "\n\npacifist is in dispute: [0.4737, 0.5263].\n" in result.out
    assert "\n  dove: quaker -> pacifist [0.9, 1]\n    It needs quaker" in result.out


def test_options_override_the_file(kbedit, write):
    result = kbedit("why", write("a.kb", TWEETY), "flies(Tweety)", "--combine", "dempster")
    assert "Dempster's rule" in result.out
    assert "overridden" not in result.out


def test_lines_makes_the_page_longer(kbedit, write):
    path = write("a.kb", DIAMONDS)
    assert "d0 is" not in kbedit("why", path, "d40").out
    assert kbedit("why", path, "d40", "--lines", 5000).out.count(" d0 is probably true") == 1


def test_matters_ranks_sources_trials_and_unknowns(kbedit, write):
    result = kbedit("why", write("a.kb", TWEETY + "bird(Robin)"), "flies(Robin)", "--matters")
    assert "ostrich(Robin): [0, 0.1611] if true, [0.9, 0.98] if false" in result.out
    assert "0.46     [0, 1]            bird(Robin)" in result.out


def test_a_goal_with_a_variable_or_a_typo_is_refused(kbedit, write):
    path = write("a.kb", TWEETY)
    result = kbedit("why", path, "flies(?x)")
    assert (result.status, result.out) == (2, "")
    assert "in place of ?x" in result.err
    assert kbedit("why", path, "flies(").err.startswith("<atom>:1:")


def test_a_mistyped_goal_is_not_said_to_depend_on_nothing(kbedit, write):
    assert "has 1 argument" in kbedit("why", write("a.kb", TWEETY), "flies", "--matters").err
