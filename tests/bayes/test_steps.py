from kbedit.bayes.steps import explain_query
from kbedit.language.parsing.parser import parse_query
from kbedit.resources import SAMPLES
from tests.bayes.random_models import model_of


def steps(text, query):
    """With runs of white space as one space."""
    text = (SAMPLES / text).read_text() if text.endswith(".kb") else text
    return " ".join(explain_query(model_of(text), parse_query(query)).split())


def test_cells_product_rule_and_bayes_rule_carry_their_numbers():
    text = steps("dentist.kb", "P(cavity | catch)")
    assert text.startswith("P(cavity | catch) = 0.871 ")
    assert "1 true true true 0.2 × 0.6 × 0.9 = 0.108" in text
    assert "2 false true true 0.8 × 0.1 × 0.2 = 0.016" in text
    assert "P(catch & toothache) = 0.108 + 0.016 = 0.124 (cells 1, 2)" in text
    assert "= 0.108 / 0.124 = 0.871" in text
    assert "= 0.54 × 0.2 / 0.124 = 0.871" in text


def test_a_query_with_no_condition_is_a_sum_of_cells():
    text = steps("sky_and_wind.kb", "P(sky = rain)")
    assert "P(sky = rain) = 0.17 + 0.01 = 0.18" in text
    assert "Bayes" not in text


def test_a_distribution_is_worked_for_each_value():
    text = steps("sky_and_wind.kb", "P(sky | wind)")
    assert "= 0.3 / 0.63 = 0.4762" in text
    assert "= 0.01 / 0.63 = 0.0159" in text


def test_small_numbers_keep_enough_digits_to_be_checked():
    assert "= 0.7 × 0.00002 / 0.010014 = 0.0014" in steps("meningitis.kb", "P(meningitis)")


def test_a_large_query_keeps_the_rules_and_drops_the_cells():
    text = "".join(f"variable c{n}\nP(c{n}) {{ 0.5 0.5 }}\n" for n in range(8))
    worked = steps(text, "P(c0 | c0 or c1 or c2 or c3 or c4 or c5 or c6 or c7)")
    assert "Write E for c0 or c1" in worked
    assert "too many cells" in worked
    assert "= 1 × 0.5 / 0.99609 = 0.502" in worked


def test_the_letter_for_a_long_condition_is_no_variables_name():
    text = "variable E\nP(E) { 0.5 0.5 }\nvariable a_rather_long_name_too\n"
    text += "P(a_rather_long_name_too) { 0.1 0.9 }"
    assert "P(E | EE) = P(E & EE) / P(EE)" in steps(text, "P(E | a_rather_long_name_too)")


def test_an_impossible_target_has_no_likelihood_to_divide_by():
    text = steps("dentist.kb", "P(catch & not catch)")
    assert "= 0 (no cell)" in text
    assert "Bayes" not in text
