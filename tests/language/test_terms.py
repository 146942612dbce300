from kbedit.language.syntax.terms import Atom, sorted_atoms


def test_atoms_sort_by_predicate_then_numbers_before_names():
    ordered = [Atom("a", ("z",)), Atom("p", (2,)), Atom("p", (10,)), Atom("p", ("1",))]
    assert sorted_atoms(ordered[::-1]) == ordered
    assert sorted_atoms(ordered[2::-1]) == ordered[:3]
