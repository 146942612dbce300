import pytest

from kbedit.resources import SAMPLES

PARTY = SAMPLES / "beach_party.kb"
BIRDS = "bird(b)\nbird(a) [0.5, 1]\nbird(?x) -> flies(?x) [0.9, 0.98]\n"


@pytest.mark.parametrize(
    ("options", "shown"),
    [
        ("--c1 0.05", "[0.2857, 0.3571]"),
        ("--tag nil --c2 0.8", "[0, 0.1]"),
        ("--c2 0", "[0, 0.1]"),
        ("--c1 1", "[0, 1]"),
    ],
)
def test_the_beach_party_says_when_it_was_cut_short(kbedit, options, shown):
    result = kbedit("ask", PARTY, "success", *options.split())
    assert result.out.startswith(f"success  {shown}")
    assert result.out.endswith("cutoff\n")


def test_a_goal_with_variables_lists_each_answer(kbedit, write):
    result = kbedit("ask", write("a.kb", BIRDS), "not flies(?x)")
    assert result == (0, "not flies(a)  [0.01, 0.55]\nnot flies(b)  [0.02, 0.1]\n", "")


def test_a_ground_goal_is_always_listed(kbedit, write):
    (belief,) = kbedit("ask", write("a.kb", BIRDS), "swims(a)", "--json").json["beliefs"]
    assert (belief["atom"], belief["low"], belief["high"]) == ("swims(a)", 0, 1)


def test_an_open_goal_with_no_answer_says_so(kbedit, write):
    result = kbedit("ask", write("a.kb", "fish(?x) -> swims(?x)"), "swims(?x)")
    assert result == (0, "", "nothing bears on swims(?x)\n")


@pytest.mark.parametrize(
    ("goal", "note"),
    [
        ("files(Tweety)", "the base never mentions files; did you mean flies?"),
        ("flies(tweety)", "the base never mentions tweety; did you mean Tweety?"),
        ("flies(Sam)", "the base never mentions Sam"),
        ("flies(X)", "X is a name here; a variable is written ?x"),
        ("flies(Tweety, 2)", "flies has 1 argument in this base"),
    ],
)
def test_a_mistyped_goal_is_pointed_out(kbedit, write, goal, note):
    result = kbedit("ask", write("a.kb", "bird(Tweety)\nbird(?x) -> flies(?x)\n"), goal)
    assert result == (0, f"{goal}  [0, 1]\n", f"{note}\n")


def test_steps_tell_what_was_used_and_skipped(kbedit):
    arguments = ("ask", PARTY, "success", "--c2", "0", "--steps")
    lines = kbedit(*arguments).out.splitlines()
    assert any(line.startswith("  used") and "game:" in line for line in lines)
    assert any(line.startswith("  skipped by c2") and "friends:" in line for line in lines)
    steps = kbedit(*arguments, "--json").json["beliefs"][0]["steps"]
    on_goal = {s["statement"].split(":")[0]: s["skipped"] for s in steps if s["atom"] == "success"}
    assert on_goal == {"game": None, "friends": "c2", "weather": "c2"}


def test_only_what_bears_on_the_goal_is_touched(kbedit, write):
    write("a.kb", "go\ngo -> fine\nmove(a, a)\nmove(?x, ?y) -> wins(?x) unless wins(?y)\n")
    assert kbedit("ask", "a.kb", "fine") == (0, "fine  [1, 1]\n", "")
    looping = kbedit("ask", "a.kb", "wins(a)")
    assert (looping.status, looping.out) == (1, "")
    assert looping.err.startswith("a.kb:4:")


def test_an_error_in_the_goal_is_placed_in_the_goal(kbedit):
    result = kbedit("ask", PARTY, "flies(")
    assert result.status == 1
    assert result.err.startswith("<goal>:1:")


def test_resolution_proves_by_cases_and_chaining_points_to_it(kbedit, write):
    path = write("a.kb", "p\np -> q | r [0.9, 1]\nq -> t [0.8, 1]\nr -> t [0.7, 1]\n")
    chained = kbedit("ask", path, "t")
    assert (chained.status, chained.out) == (0, "t  [0, 1]\n")
    assert "--by resolution" in chained.err
    assert kbedit("ask", path, "t", "--by", "resolution") == (0, "t  [0.504, 1]\n", "")


def test_the_hint_about_resolution_is_given_up_when_its_time_is_out(kbedit, write, monkeypatch):
    crowd = "".join(f"bird({number})\n" for number in range(200))
    path = write("a.kb", f"{crowd}bird(?x) -> flies(?x)\nrain -> wet [0.9, 1]\nnot wet\n")
    assert "--by resolution" in kbedit("ask", path, "rain").err
    monkeypatch.setattr("kbedit.cli.ask.SECONDS_FOR_A_HINT", 0)
    assert kbedit("ask", path, "rain") == (0, "rain  [0, 1]\n", "")
