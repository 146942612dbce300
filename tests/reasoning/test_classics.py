"""The classic problems of default reasoning, with their accepted answers worked by hand."""

import pytest

from kbedit.language.syntax.terms import Literal
from kbedit.reasoning.reasoner import Reasoner
from tests.oracle.checks import atom, parse


def assert_believes(text, expected):
    """By both chainers."""
    forward, backward = Reasoner(parse(text)), Reasoner(parse(text))
    for goal, accepted in expected.items():
        assert forward.belief(atom(goal)).range == pytest.approx(accepted), goal
        assert backward.ask(Literal(atom(goal)))[0].belief.range == pytest.approx(accepted), goal
    return forward


def test_the_penguin_triangle():
    text = """
        penguin(Opus)
        bird(Robin)
        penguin(?x) -> bird(?x)
        bird(?x) -> flies(?x) [0.95, 1]
        penguin(?x) -> not flies(?x) [0.8, 1]
    """
    # The narrower class wins, though its rule is the weaker.
    assert_believes(text, {"flies(Opus)": (0, 0.2), "flies(Robin)": (0.95, 1)})


def test_an_exceptional_bird_does_not_drown():
    text = """
        ostrich(Tweety)
        ostrich(?x) -> bird(?x)
        bird(?x) -> flies(?x) [0.9, 1]
        bird(?x) -> has_wings(?x) [0.99, 1]
        ostrich(?x) -> not flies(?x) [0.95, 1]
    """
    assert_believes(text, {"flies(Tweety)": (0, 0.05), "has_wings(Tweety)": (0.99, 1)})


def test_the_nixon_diamond_stays_undecided_and_shows_its_conflict():
    text = """
        quaker(Nixon)
        republican(Nixon)
        quaker(?x) -> pacifist(?x) [0.9, 1]
        republican(?x) -> not pacifist(?x) [0.9, 1]
    """
    reasoner = assert_believes(text, {"pacifist(Nixon)": (0.09 / 0.19, 0.1 / 0.19)})
    assert reasoner.belief(atom("pacifist(Nixon)")).conflict == pytest.approx(0.81)


def test_clyde_is_not_grey_though_he_is_an_elephant_twice_over():
    text = """
        royal(Clyde)
        african(Clyde)
        african(Jumbo)
        royal(?x) -> elephant(?x)
        african(?x) -> elephant(?x)
        elephant(?x) -> grey(?x) [0.9, 1]
        royal(?x) -> not grey(?x) [0.9, 1]
    """
    assert_believes(text, {"grey(Clyde)": (0, 0.1), "grey(Jumbo)": (0.9, 1)})


def test_students_are_adults_but_not_employed():
    text = """
        student(Fred)
        adult(Wilma)
        student(?x) -> adult(?x) [0.8, 1]
        adult(?x) -> employed(?x) [0.9, 1]
        student(?x) -> not employed(?x) [0.7, 1]
    """
    assert_believes(
        text, {"adult(Fred)": (0.8, 1), "employed(Fred)": (0, 0.3), "employed(Wilma)": (0.9, 1)}
    )


class TestBlocksOnATable:
    """Problems A1 to A4 of Lifschitz, Benchmark problems for formal nonmonotonic reasoning."""

    BLOCKS = """
        heavy(A)
        heavy(B)
        heavy(?x) -> on_table(?x) unless maybe_moved(?x) [0.9, 1]
    """

    def test_one_exception_leaves_the_other_block_alone(self):
        text = self.BLOCKS + "not on_table(A)"
        assert_believes(text, {"on_table(A)": (0, 0), "on_table(B)": (0.9, 1)})

    def test_irrelevant_information_changes_nothing(self):
        assert_believes(self.BLOCKS + "not on_table(A)\nred(B)", {"on_table(B)": (0.9, 1)})

    def test_each_block_keeps_the_default_that_it_does_not_break(self):
        text = self.BLOCKS + "heavy(?x) -> red(?x) [0.8, 1]\nnot on_table(A)\nnot red(B)"
        assert_believes(text, {"on_table(B)": (0.9, 1), "red(A)": (0.8, 1)})

    def test_a_disabled_default_concludes_nothing(self):
        text = self.BLOCKS + "maybe_moved(A)"
        assert_believes(text, {"on_table(A)": (0, 1), "on_table(B)": (0.9, 1)})


class TestInheritance:
    """Problems B1 to B4 of Lifschitz."""

    ANIMALS = """
        bird(?x) -> animal(?x)
        ostrich(?x) -> bird(?x)
        animal(?x) -> not flies(?x) [0.9, 1]
        bird(?x) -> flies(?x) [0.8, 1]
        ostrich(?x) -> not flies(?x) [0.7, 1]
    """

    def test_each_level_of_a_line_overrides_the_one_above(self):
        expected = {"flies(A)": (0, 0.1), "flies(B)": (0.8, 1), "flies(C)": (0, 0.3)}
        assert_believes(self.ANIMALS + "animal(A)\nbird(B)\nostrich(C)", expected)

    def test_a_second_branch_of_the_tree_has_its_own_exception(self):
        bats = "bat(?x) -> animal(?x)\nbat(?x) -> flies(?x) [0.6, 1]\nbat(A)\nostrich(B)"
        assert_believes(self.ANIMALS + bats, {"flies(A)": (0.6, 1), "flies(B)": (0, 0.3)})

    PARTIES = """
        quaker(?x) -> pacifist(?x) [0.9, 1]
        republican(?x) -> not pacifist(?x) [0.8, 1]
        quaker(A)
        not republican(A)
        republican(B)
        not quaker(B)
    """

    def test_those_in_only_one_of_two_rival_classes_inherit_from_it(self):
        assert_believes(self.PARTIES, {"pacifist(A)": (0.9, 1), "pacifist(B)": (0, 0.2)})

    def test_rival_classes_still_agree_on_what_both_lead_to(self):
        text = """
            republican(?x) -> hawk(?x) [0.7, 1]
            pacifist(?x) -> active(?x) [0.5, 1]
            hawk(?x) -> active(?x) [0.5, 1]
            hawk(?x) -> not pacifist(?x)
        """
        expected = {"active(A)": (0.9 * 0.5, 1), "active(B)": (0.7 * 0.5, 1)}
        assert_believes(self.PARTIES + text, expected)


def test_a_default_is_reinstated_when_its_exception_is_defeated():
    text = """
        bird(Pip)
        penguin(Pip)
        bird(?x) -> flies(?x) unless grounded(?x) [0.9, 1]
        penguin(?x) -> grounded(?x) unless has_jetpack(?x)
    """
    assert_believes(text, {"flies(Pip)": (0, 1)})
    assert_believes(text + "has_jetpack(Pip)", {"flies(Pip)": (0.9, 1)})


def test_a_zombie_path_still_casts_doubt():
    """Makinson and Schlechta: an undecided pacifist is no proof, but is not ignored either."""
    text = """
        quaker(Nixon)
        republican(Nixon)
        quaker(?x) -> pacifist(?x) [0.9, 1]
        republican(?x) -> not pacifist(?x) [0.9, 1]
        republican(?x) -> fan(?x)
        pacifist(?x) -> antimilitary(?x) [0.9, 1]
        fan(?x) -> not antimilitary(?x) [0.9, 1]
    """
    pro, con = 0.9 * 0.09 / 0.19, 0.9
    agreed = 1 - pro * con
    expected = pro * (1 - con) / agreed, (1 - con) / agreed
    assert_believes(text, {"antimilitary(Nixon)": expected})


def test_a_red_light_undercuts_looking_red_and_proves_nothing_against_it():
    text = """
        looks_red(Wall)
        looks_red(?x) -> red(?x) unless red_light(?x) [0.95, 1]
    """
    assert_believes(text, {"red(Wall)": (0.95, 1)})
    assert_believes(text + "red_light(Wall)", {"red(Wall)": (0, 1)})


def test_the_gun_of_the_yale_shooting_stays_loaded():
    text = """
        next(0, 1)
        next(1, 2)
        next(2, 3)
        alive(0)
        load(0)
        shoot(2)
        load(?s) & next(?s, ?t) -> loaded(?t)
        loaded(?s) & next(?s, ?t) -> loaded(?t) unless shoot(?s) [0.99, 1]
        alive(?s) & next(?s, ?t) -> alive(?t) unless shoot(?s) & loaded(?s) [0.99, 1]
        shoot(?s) & loaded(?s) & next(?s, ?t) -> not alive(?t)
    """
    # He lives on only if the gun came unloaded, and all three steps of his own persisted.
    assert_believes(text, {"loaded(2)": (0.99, 1), "alive(3)": (0.01 * 0.99**3, 0.01)})


def test_each_lottery_ticket_probably_loses_but_not_all_of_them():
    tickets = range(20)
    lines = [f"ticket({n})" for n in tickets]
    lines += ["ticket(?n) -> loses(?n) [0.95]"]
    lines += [" & ".join(f"loses({n})" for n in tickets) + " -> all_lose"]
    assert_believes(lines, {"loses(7)": (0.95, 0.95), "all_lose": (0.95**20, 1)})
    # Knowing that some ticket wins is no contradiction, and takes nothing from any one ticket.
    reasoner = assert_believes(
        [*lines, "not all_lose"], {"loses(7)": (0.95, 0.95), "all_lose": (0, 0)}
    )
    assert reasoner.belief(atom("all_lose")).conflict == pytest.approx(0.95**20)


def test_zadehs_doctors_disagree_in_plain_sight():
    text = """
        first: meningitis [0.99]
        second: meningitis [0.01]
    """
    # An even chance, precisely, would look like knowledge without the conflict beside it.
    reasoner = assert_believes(text, {"meningitis": (0.5, 0.5)})
    assert reasoner.belief(atom("meningitis")).conflict == pytest.approx(0.99**2 + 0.01**2)


def test_zadehs_doctors_do_not_prove_the_tumour_that_both_doubt():
    text = """
        first_is_sure [0.99]
        first_is_sure -> meningitis
        not first_is_sure -> tumour
        known first_is_sure -> not concussion
        second_is_sure [0.99]
        second_is_sure -> concussion
        not second_is_sure -> tumour
        known second_is_sure -> not meningitis
    """
    reasoner = assert_believes(text, {"tumour": (1 - 0.99**2, 1), "meningitis": (0, 0)})
    for diagnosis in ("meningitis", "concussion"):
        assert reasoner.belief(atom(diagnosis)).conflict == pytest.approx(0.99)


@pytest.mark.parametrize(
    "rules",
    [
        ["bird(?x) -> flies(?x) unless injured(?x) unless caged(?x) [0.9, 1]"],
        [
            "bird(?x) -> flies(?x) [0.9, 1]",
            "injured(?x) -> not flies(?x)",
            "caged(?x) -> not flies(?x)",
        ],
    ],
    ids=["unless", "certain rules"],
)
def test_removing_one_of_two_exceptions_is_not_enough(rules):
    injured, caged = parse(["injured(Pip)", "caged(Pip)"])
    reasoner = Reasoner([*parse(["bird(Pip)", *rules]), injured, caged])
    assert reasoner.belief(atom("flies(Pip)")).low == 0
    assert [change.atom for change in reasoner.update([injured], [])] == [injured.atom]
    reasoner.update([caged], [])
    assert reasoner.belief(atom("flies(Pip)")).range == pytest.approx((0.9, 1))
