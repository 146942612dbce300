"""The commands, which the window and Python share."""

import pytest

import kbedit
from kbedit.language.document.document import Document
from kbedit.workspace import commands

DERIVED = "r: a -> b [0.9, 1]\ns: b -> c [0.8, 1]\nd: a -> c from r & s\n"


def after(document, command, *arguments, **options):
    text = document.text
    edit = command(document, *arguments, **options).edit
    assert document.text == text, "building an edit changes nothing"
    document.apply(edit)
    return document.text


def test_a_parent_is_deleted_only_along_with_what_derives_from_it():
    document = Document(DERIVED)
    with pytest.raises(ValueError, match="derives from it"):
        commands.delete(document, [document.named("r")])
    both = [document.named("r"), document.named("d")]
    assert after(document, commands.delete, both) == "s: b -> c [0.8, 1]\n"


def test_python_takes_switched_off_trials_with_their_rule_as_the_window_does():
    kb = kbedit.loads("r: a -> b 1 of 2\n#off: trial r success\nz\n")
    kb.retract("r")
    assert kb.text == "z\n"


def test_python_refuses_a_trial_of_a_derived_rule_as_the_window_does():
    kb = kbedit.loads(DERIVED)
    with pytest.raises(kbedit.KBError, match="d is derived"):
        kb.log_trial("d", success=True)
    assert kb.text == DERIVED


def test_counting_a_certain_rule_and_logging_its_trial_are_one_edit():
    document = Document("r: a -> b\n")
    text = after(document, commands.log_trial, document.named("r"), False, make_counted=True)
    assert text == "r: a -> b 0 of 0\ntrial r failure\n"


def test_renaming_what_is_not_there_is_refused():
    with pytest.raises(kbedit.KBError, match="no predicate called brid"):
        kbedit.loads("bird(Bo)").rename("predicate", "brid", "fowl")
