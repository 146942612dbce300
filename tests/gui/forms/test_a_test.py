import pytest
from PySide6.QtWidgets import QApplication

from kbedit.gui.forms.rule_form import RuleForm
from tests.gui.driving import believed, click, press, retype


def fill_in(window, way, *figures, cause="ill(?p)"):
    press(window, "Ctrl+R")
    form = window.findChild(RuleForm)
    click(form.strength.choice.buttons["A test"])
    form.premises.setText(cause)
    form.conclusions.setText("scan(?p)")
    editor = form.strength.accuracy
    click(editor.way.buttons[way])
    shown = [field for field in editor.fields.values() if field.isVisible()]
    for field, figure in zip(shown, figures, strict=True):
        assert not form.confirm.isEnabled()
        retype(field, figure)
    return form


@pytest.mark.parametrize(
    ("way", "figures"),
    [("Sensitivity and specificity", ["90%", "80"]), ("Likelihood ratios", ["4,5", "0.125"])],
)
def test_a_test_gives_the_belief_of_bayes_rule(open_window, settle, way, figures):
    window = open_window("base ill(?p) [0.01]\nscan(Ann)\n")
    click(fill_in(window, way, *figures).confirm)
    settle(window.session)
    posterior = 0.009 / (0.009 + 0.99 * 0.2)
    assert believed(window.session, "ill(Ann)") == pytest.approx((posterior, posterior))


def test_the_cursor_stays_among_the_figures_when_they_are_given_another_way(open_window):
    form = fill_in(open_window(""), "Sensitivity and specificity", "90", "80")
    editor = form.strength.accuracy
    form.activateWindow()
    editor.fields["Specificity (%)"].setFocus()
    QApplication.processEvents()
    click(editor.way.buttons["Likelihood ratios"])
    assert form.focusWidget() is editor.fields["Positive (LR+)"]


def test_a_table_is_written_as_counts_with_the_base_rate_in_one_step(open_window):
    window = open_window("")
    form = fill_in(window, "Two-by-two table", "90", "10", "40", "160")
    assert "by 4.5, and a negative by 0.12" in form.strength.meaning.text()
    retype(form.base_rate.trials, "100")
    retype(form.base_rate.successes, "1")
    click(form.confirm)
    assert set(window.session.document.text.splitlines()) == {
        "base ill(?p) 1 of 100",
        "ill(?p) -> scan(?p) 90 of 100",
        "not ill(?p) -> scan(?p) 40 of 200",
    }
    press(window, "Ctrl+Z")
    assert window.session.document.text == ""


@pytest.mark.parametrize(
    ("cause", "figures", "said"),
    [
        ("ill(?p)", ["0.9", "0.8"], "are percentages"),
        ("ill(?p)", ["90", "high"], "Specificity (%) must be a number"),
        ("ill(?p) & old(?p)", ["90", "80"], "one cause"),
    ],
)
def test_a_faulty_test_is_refused_with_its_cause(open_window, cause, figures, said):
    form = fill_in(open_window(""), "Sensitivity and specificity", *figures, cause=cause)
    assert said in form.error_line.text() and not form.confirm.isEnabled()
