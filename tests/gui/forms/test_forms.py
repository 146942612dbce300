import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QMenu, QToolButton

from kbedit.gui.forms.fact_form import FactForm
from kbedit.gui.forms.rule_form import RuleForm
from kbedit.gui.panels.statements.listing import WORDING
from tests.gui.driving import (
    LEFT,
    atom,
    believed,
    click,
    click_cell,
    edit_cell,
    press,
    retype,
)

TEXT = """\
bird(Tweety)  # the famous one
animal(Rex) [0.5, 1]
song: bird(?x) -> sings(?x) 14 of 20
flight: bird(?x) -> flies(?x) unless hurt(?x) [0.9, 0.98]
trial song success
"""


@pytest.fixture
def window(open_window):
    return open_window(TEXT)


def test_the_fact_form_completes_names(window, settle):
    press(window, "Ctrl+T")
    form = window.findChild(FactForm)
    settle(window.session)
    for start in ("anim", "tw"):
        QTest.keyClicks(form.fact, start)
        QTest.keyClick(form.fact, Qt.Key.Key_Tab)
    QTest.keyClicks(form.fact, ")")
    QTest.keyClick(form.fact, Qt.Key.Key_Return)
    assert window.session.document.text == TEXT + "animal(Tweety)\n"


@pytest.mark.parametrize("declared", ["", "input bird(?x)\n"])
def test_tab_after_a_whole_name_goes_on_to_the_next_field(open_window, settle, declared):
    window = open_window(declared + TEXT)
    press(window, "Ctrl+R")
    form = window.findChild(RuleForm)
    settle(window.session)
    QTest.keyClicks(form.premises, "x is a bird")
    QTest.keyClick(form.premises, Qt.Key.Key_Tab)
    assert form.premises.text() == "x is a bird" and form.focusWidget() is form.conclusions


def test_the_rule_form_shows_errors_as_they_are_typed(window):
    press(window, "Ctrl+R")
    form = window.findChild(RuleForm)
    retype(form.premises, "bird(?x)")
    retype(form.conclusions, "nests(?y)")
    assert "?y" in form.error_line.text()
    assert not form.confirm.isEnabled()
    retype(form.conclusions, "nests(?x)")
    retype(form.name, "song")
    assert "line 3" in form.error_line.text()
    retype(form.name, "nesting")
    click(form.strength.choice.buttons["Counted"])
    retype(form.strength.counts.successes, "5")
    assert not form.confirm.isEnabled()
    retype(form.strength.counts.trials, "8")
    click(form.confirm)
    assert window.session.document.text == TEXT + "nesting: bird(?x) -> nests(?x) 5 of 8\n"


def test_the_form_edits_a_rule_by_its_slider(window):
    rules = window.show_panel("rules")
    click_cell(rules.table, 1, WORDING)
    press(rules.table, "Return")
    form = window.findChild(RuleForm)
    assert form.exceptions.text() == "hurt(?x)"
    slider = form.strength.slider
    middle = slider.height() // 2
    QTest.mousePress(slider, LEFT, pos=QPoint(round(7 + 0.9 * (slider.width() - 14)), middle))
    QTest.mouseMove(slider, QPoint(0, middle))
    QTest.mouseRelease(slider, LEFT, pos=QPoint(0, middle))
    click(form.confirm)
    assert window.session.document.text == TEXT.replace("[0.9,", "[0,")


def test_the_rule_form_takes_a_whole_rule_and_says_what_its_count_gives(window):
    press(window, "Ctrl+R")
    form = window.findChild(RuleForm)
    retype(form.premises, "nesting: bird(?x) -> nests(?x) 0 of 20")
    # Wilson's upper end with no successes is z² / (n + z²) = 3.8415 / 23.8415.
    assert form.strength.meaning.text() == "0 of 20 gives at most 16% at g = 0.05."
    click(form.confirm)
    assert window.session.document.text == TEXT + "nesting: bird(?x) -> nests(?x) 0 of 20\n"


def test_a_form_doubts_a_likely_typo_but_allows_it(window):
    press(window, "Ctrl+T")
    form = window.findChild(FactForm)
    retype(form.fact, "anmial(Sam)")
    assert form.doubt.text() == "anmial is new. Did you mean animal?"
    assert form.confirm.isEnabled()
    retype(form.fact, "anim\t(Sam)")
    assert (form.fact.text(), form.doubt.text()) == ("animal(Sam)", "")


def test_the_form_shows_and_takes_a_count_with_the_log_in_it(window):
    rules = window.show_panel("rules")
    click_cell(rules.table, 0, WORDING)
    press(rules.table, "Return")
    form = window.findChild(RuleForm)
    assert form.result_line.text().endswith("15 of 21")
    assert form.strength.meaning.text().endswith("That includes 1 logged trial.")
    retype(form.strength.counts.trials, "31")
    click(form.confirm)
    assert window.session.document.text == TEXT.replace("14 of 20", "14 of 30")


def add_rule(window, premises, conclusion):
    press(window, "Ctrl+R")
    form = window.findChildren(RuleForm)[-1]
    form.premises.setText(premises)
    form.conclusions.setText(conclusion)
    return form


def add_fact(window, text):
    press(window, "Ctrl+T")
    form = window.findChildren(FactForm)[-1]
    form.fact.setText(text)
    return form


PENGUINS = [
    ("bird(?x)", "flies(?x)"),
    ("penguin(?x)", "not flies(?x)"),
    ("penguin(?x)", "bird(?x)"),
]


@pytest.mark.parametrize("order", [(0, 1, 2), (2, 1, 0), (1, 2, 0)])
@pytest.mark.parametrize("facts", [["penguin(Opus)"], ["penguin(Opus)", "bird(Opus)"]])
def test_with_the_forms_defaults_opus_does_not_fly(open_window, settle, order, facts):
    window = open_window("")
    for fact in (*facts, "bird(Tweety)"):
        click(add_fact(window, fact).confirm)
    for number in order:
        click(add_rule(window, *PENGUINS[number]).confirm)
    settle(window.session)
    assert believed(window.session, "flies(Opus)") == pytest.approx((0, 0.1))
    assert believed(window.session, "flies(Tweety)") == pytest.approx((0.9, 1))
    assert not window.session.diagnostics


@pytest.mark.parametrize("order", [(0, 1, 2), (2, 1, 0)])
def test_a_first_conclusion_is_put_into_words_unasked(open_window, settle, order):
    window = open_window("")
    click(add_fact(window, "penguin(Opus)").confirm)
    settle(window.session)
    assert window.desk.panel("why").text.toPlainText().startswith("Penguin (Opus): certainly.")
    for number in order:
        settle(window.session)
        click(add_rule(window, *PENGUINS[number]).confirm)
    settle(window.session)
    assert window.desk.panel("why").text.toPlainText().startswith("Flies (Opus): probably not")
    window.session.choose_atom(atom("bird(Opus)"))
    click(add_rule(window, "penguin(?x)", "swims(?x)").confirm)
    settle(window.session)
    assert window.session.chosen_atom == atom("bird(Opus)")


def test_enter_takes_the_statement_that_a_sentence_means(open_window, settle):
    window = open_window("")
    typed = [("birds fly", ""), ("x is a penguin", "x is a bird"), ("penguins do not fly", "")]
    for add, words in [(add_fact, ["Opus is a penguin"]), *((add_rule, each) for each in typed)]:
        form = add(window, *words)
        assert form.reword.isVisible() and not form.confirm.isEnabled()
        QTest.keyClick(form, Qt.Key.Key_Return)
        assert not form.reword.isVisible()
        QTest.keyClick(form, Qt.Key.Key_Return)
        settle(window.session)
    assert believed(window.session, "fly(Opus)") == pytest.approx((0, 0.1))
    form = add_rule(window, "penguin", "swims")  # this would parse, and do nothing
    QTest.keyClick(form, Qt.Key.Key_Return)
    assert form.result_line.text() == "penguin(?x) -> swims(?x) [0.9, 1]"


def test_a_dispute_between_two_defaults_offers_the_missing_link(open_window, settle):
    window = open_window("penguin(Opus)\n")
    banner = window.dispute_banner
    for rule in PENGUINS[:2]:
        click(add_rule(window, *rule).confirm)
    settle(window.session)
    assert not banner.isVisible()
    click(add_fact(window, "bird(Opus)").confirm)
    settle(window.session)
    assert list(banner.buttons) == ["Add penguin → bird", "Add bird → penguin", "Neither"]
    click(banner.buttons["Add penguin → bird"])
    settle(window.session)
    assert believed(window.session, "flies(Opus)") == pytest.approx((0, 0.1))
    assert not banner.isVisible()


def test_a_rule_that_opposes_another_offers_to_be_its_exception(open_window, settle):
    text = "bird(Opus)\npenguin(Opus)\nbird(?x) -> flies(?x) [0.9, 1]\n"
    window = open_window(text)
    form = add_rule(window, *PENGUINS[1])
    assert form.is_exception.isVisible() and "penguin → bird" in form.is_exception.text()
    form.is_exception.click()
    click(form.confirm)
    settle(window.session)
    assert believed(window.session, "flies(Opus)") == pytest.approx((0, 0.1))
    press(window, "Ctrl+Z")
    assert window.session.document.text == text


def test_always_has_no_slider_and_writes_no_range(window):
    form = add_rule(window, "bird(?x)", "animal(?x)")
    assert form.strength.choice.choice == "Usually" and form.strength.slider.isVisible()
    click(form.strength.choice.buttons["Always"])
    assert not form.strength.slider.isVisible() and not form.strength.counts.isVisible()
    assert form.result_line.text() == "bird(?x) -> animal(?x)"


@pytest.mark.parametrize("padding", [0, 500], ids=["small base", "large base"])
def test_a_form_gives_the_warning_that_problems_would(open_window, padding):
    form = add_rule(open_window(TEXT + "# more\n" * padding), "bird(x)", "flies(x)")
    assert "x is the name of one individual" in form.doubt.text() and "?x" in form.doubt.text()


def test_a_counted_rule_is_offered_a_base_rate_once(open_window):
    window = open_window("")
    form = add_rule(window, "fever(?p)", "not flu(?p)")
    assert not form.base_rate.isVisible()
    click(form.strength.choice.buttons["Counted"])
    retype(form.base_rate.successes, "12")
    assert not form.confirm.isEnabled()
    retype(form.base_rate.trials, "100")
    click(form.confirm)
    lines = set(window.session.document.text.splitlines())
    assert lines == {"fever(?p) -> not flu(?p) 0 of 0", "base flu(?p) 12 of 100"}
    form = add_rule(window, "cough(?p)", "flu(?p)")
    click(form.strength.choice.buttons["Counted"])
    assert not form.base_rate.isVisible()


@pytest.mark.parametrize(
    "rule",
    [
        "prior: base flu(?p) 12 of 100",
        "base flu(?p) [0.1, 0.2]",
        "last: otherwise not flu(?p)",
        "otherwise flu(?p) 5 of 100",
        "otherwise -> flu",
        "(cough(?p) | wheeze(?p)) & smoker(?p) -> flu(?p) [0.6, 1] 3 of 4",
        "at least 2 of (a(?p), b(?p), c(?p) & d(?p)) -> flu(?p) unless e(?p) | f(?p)",
        "curb(?p) >= 2 -> flu(?p) [0.123456, 1]",
        "w(?p, ?w) & ?b = ?w / 2 -> flu(?p, ?b) | cold(?p) [0, 0]",
    ],
)
def test_every_kind_of_rule_is_edited_without_damage(open_window, rule):
    text = f"score curb(?p) {{\n  1: a(?p)\n}}\n{rule}  # a note\n"
    window = open_window(text)
    rules, document = window.show_panel("rules"), window.session.document
    before = document.entry_at(4).statement
    click_cell(rules.table, 0, WORDING)
    press(rules.table, "Return")
    form = window.findChild(RuleForm)
    form.conclusions.setText(form.conclusions.text().replace("flu", "ill"))
    click(form.confirm)
    assert str(document.entry_at(4).statement) == str(before).replace("flu", "ill")
    typed = rules.listing.index(0, WORDING).data(Qt.EditRole)
    edit_cell(rules.table, 0, WORDING, typed.replace("ill", "flu"))
    assert document.entry_at(4).statement == before and document.text.endswith("  # a note\n")


DECLARED = """\
input confused(?p) "Is the patient newly confused?"
input urea(?p, 0 to 100) "Blood urea"
input sputum(?p, {none, clear, green})
input admitted(?p, date)
goal dx(?p, {Pneumonia, COPD}) "Diagnosis"
"""


def test_declarations_fill_in_the_fact_form(open_window, qtbot):
    window = open_window(DECLARED)
    for label, answer in [(0, "no"), (1, "9.1"), (2, "green"), (3, "2026-03-01")]:
        picker = (form := add_fact(window, "")).picker
        qtbot.waitUntil(lambda form=form: QApplication.activeWindow() is form)
        picker.input.setCurrentIndex(label)
        if not label:
            retype(picker.subject, "Ann Lee")
        QTest.keyClicks(picker.choice if picker.choice.isVisible() else picker.value, answer)
        click(form.confirm)
        window.activateWindow()
        qtbot.waitUntil(lambda: QApplication.activeWindow() is window)
    assert window.session.document.text.removeprefix(DECLARED).splitlines() == [
        'not confused("Ann Lee")',
        'urea("Ann Lee", 9.1)',
        'sputum("Ann Lee", green)',
        'admitted("Ann Lee", "2026-03-01")',
    ]


def test_a_value_outside_its_declaration_is_refused_in_its_words(open_window):
    form = add_fact(open_window(DECLARED), "urea(Ann, 120)")
    assert form.error_line.text() == "“Blood urea” takes a number from 0 to 100, not 120"
    assert not form.confirm.isEnabled()
    retype(form.fact, "sputum(Ann, ")
    assert form.fact.offers.stringList() == ["clear", "green", "none"]
    QTest.keyClicks(form.fact, "g\t)")
    assert form.gloss.text() == "Sputum (Ann): green"


def test_a_rule_is_put_together_from_the_vocabulary(open_window):
    form = add_rule(open_window(DECLARED), "", "")
    premises, conclusions, _ = (b.menu() for b in form.findChildren(QToolButton) if b.menu())

    def choose(menu, *titles):
        (submenu,) = (each for each in menu.findChildren(QMenu) if each.title() == titles[0])
        next(action for action in submenu.actions() if action.text() == titles[1]).trigger()

    choose(premises, "Is the patient newly confused?", "no")
    choose(premises, "Blood urea", "above…")
    QTest.keyClicks(form.premises, "7")
    choose(conclusions, "Diagnosis", "COPD")
    written = "not confused(?p) & urea(?p, ?urea) & ?urea > 7 -> dx(?p, COPD) [0.9, 1]"
    assert form.result_line.text() == written


def test_enter_adds_the_rule_after_a_click_on_the_quick_fix(open_window):
    window = open_window("")
    form = add_rule(window, "x is a bird", "x is a flier")
    QTest.qWait(10)
    form.activateWindow()
    QTest.qWaitForWindowActive(form)
    form.reword.setFocus()  # as a real click does
    assert form.reword.hasFocus()
    click(form.reword)
    QTest.keyClick(form.focusWidget(), Qt.Key.Key_Return)
    assert window.session.document.text == "bird(?x) -> flier(?x) [0.9, 1]\n"


def test_a_certain_rule_with_an_unless_is_not_said_to_have_no_exceptions(window):
    form = add_rule(window, "bird(?x)", "walks(?x)")
    click(form.strength.choice.buttons["Always"])
    assert form.strength.meaning.text().startswith("No exceptions")
    form.exceptions.setText("hurt(?x)")
    assert form.strength.meaning.text() == "It is certain, except where its Unless holds."
