import pytest

import kbedit
from kbedit.language.document.document import Document
from kbedit.language.document.renaming import rename
from kbedit.language.edits import draft_declarations
from kbedit.language.parsing.parser import parse_literal
from kbedit.language.vocabulary.vocabulary import Vocabulary
from kbedit.language.vocabulary.wording import Wording

WET = 'input wet(?p) "Is ?p wet?" as "?p is wet" else "?p is dry"\n'
COMPLAINT = 'input complaint(?c, {"no crank", hot, other}) "What is wrong?" as "Complaint"\n'
SENTENCES = {
    "bird(?x) & not hurt(?x) -> flies(?x) unless in_cage(?x)": (
        "If “bird” and “hurt: no” then “flies” unless “in cage”"
    ),
    'input f(?p) "Any fever?"\nnot f(?p) -> well(?p)': "If “Any fever? no” then “well”",
    'term low(?c) "The battery is low"\nnot low(?c) -> ok(?c)': (
        "If “The battery is low: no” then “ok”"
    ),
    'input hum(?c) "Hum" else "No hum"\nnot hum(?c) -> bad(?c)': "If “No hum” then “bad”",
    WET + "wet(Al) & not wet(Bo) & unknown wet(Cy) -> q": (
        "If “Al is wet” and “Bo is dry” and “Cy is wet: not known” then “q”"
    ),
    COMPLAINT + 'not complaint(?c, "no crank") -> q(?c)': (
        "If “Complaint: anything but no crank” then “q”"
    ),
    COMPLAINT + "complaint(?c, hot) | complaint(?c, other) -> q(?c)": (
        "If “Complaint: hot or other” then “q”"
    ),
    COMPLAINT + "not complaint(?c, hot) | complaint(?c, other) -> q(?c)": (
        "If “Complaint: anything but hot” or “Complaint: other” then “q”"
    ),
    'input takes(?p, ?d) "Does ?p take ?d?"\ntakes(?p, aspirin) -> q(?p)': (
        "If “Does P take aspirin? yes” then “q”"
    ),
    "v(?p, a) | v(?p, b) | v(?p, c) -> q(?p)": "If “v: a, b or c” then “q”",
    "paid(?p, ?a) & owed(?p, ?b) & ?a = ?b & ?a > 0 & ?b > 0 -> q(?p)": (
        "If “paid: the same as owed and over 0” and “owed: over 0” then “q”"
    ),
    # Someone may have many symptoms, so lacking one does not mean having another.
    "not symptom(?p, cough) -> q(?p)": "If “symptom (cough): no” then “q”",
    "age(?p, ?a) & ?a >= 65 -> band(?p, Old)": "If “age: at least 65” then “band: Old”",
    "age(?p, ?a) & 18 <= ?a & ?a < 65 -> q(?p)": "If “age: at least 18 and under 65” then “q”",
    'input t(?p, number) "Heat, in °C"\nt(?p, ?t) & ?t > 38 -> ill(?p)': (
        "If “Heat, in °C: over 38” then “ill”"
    ),
    'due(?l, ?d) & ?d < "2026-03-01" -> late(?l)': "If “due: before 2026-03-01” then “late”",
    "a(?p) & (b(?p) | c(?p) & d(?p)) -> q(?p)": "If “a” and (“b” or (“c” and “d”)) then “q”",
    "at least 2 of (a, b, c) -> q": "If at least 2 of (“a”; “b”; “c”) then “q”",
    "(high(?p, ?v) & ?v < 90) | (low(?p, ?v) & ?v < 60) -> q(?p)": (
        "If “high: under 90” or “low: under 60” then “q”"
    ),
    "(home(?p, ?v) | ward(?p, ?v)) & ?v > 38 -> q(?p)": (
        "If (“home: V” or “ward: V”) and “V is over 38” then “q”"
    ),
    "mark(?p, ?a) & mark(?p, ?b) & ?a > 8 & ?b < 3 -> q(?p)": (
        "If “mark: A and B” and “A is over 8” and “B is under 3” then “q”"
    ),
    "weight(?p, ?w) & height(?p, ?h) & ?b = ?w / (?h * ?h) -> bmi(?p, ?b)": (
        "Where it is known, “bmi: weight ÷ (height × height)”"
    ),
    "w(?p, ?w) & ?half = ?w / 2 & ?half > 3 & ?half < 9 -> q(?p)": (
        "If “Half is w ÷ 2” and “Half is over 3 and under 9” then “q”"
    ),
    "a(?p) -> q(?p) unless age(?p, ?n) & ?n < 5": "If “a” then “q” unless “age: under 5”",
    "parent(?x, ?y) & tall(?y) -> tall(?x)": "If “parent (X, Y)” and “tall (Y)” then “tall (X)”",
    "base flu(?p) 1 of 9": "In general, “flu”",
    'score s(?p) "CURB-65" {\n1: a(?p)\n}\ns(?p) >= 1 -> q(?p)': (
        "If “CURB-65: at least 1” then “q”"
    ),
}


@pytest.mark.parametrize("text", SENTENCES)
def test_a_rule_as_a_sentence(text):
    statements = kbedit.loads(text).document.statements()
    parts = Wording(Vocabulary(statements)).rule(statements[-1])
    assert " ".join(" ".join(each) for each in parts) == SENTENCES[text]


def test_a_consultation_keeps_the_question_and_an_answer_gets_the_statement():
    vocabulary, wet = Vocabulary(Document(WET).statements()), parse_literal("not wet(Al)")
    assert (vocabulary.word(wet.atom), vocabulary.word(wet)) == ("Is Al wet?", "Al is dry")


@pytest.mark.parametrize(
    "line",
    [
        WET.strip(),
        COMPLAINT.strip(),
        'goal tow as "Needs a tow"',
        'term hum else "No hum"',
        'input as as "as" else "else"',
        "input else(?as, {as, else})",
    ],
)
def test_a_declaration_prints_as_it_was_written(line):
    assert [str(each) for each in kbedit.loads(line).document.statements()] == [line]


def test_the_new_words_are_still_names():
    kb = kbedit.loads("input as(?x)\nas(else)\nelse: as(?x) -> else(?x)\n")
    assert kb.belief("else(else)").low == 1


@pytest.mark.parametrize(
    ("line", "column", "cause"),
    [
        ('input wet "Wet?" as wet', 21, "a statement in double quotes after `as`"),
        ('input wet "Wet?" "Wet"', 18, "more wording follows `as` or `else`"),
        ('input age(number) "Age" else "None"', 25, "this is answered with a value"),
        ('input wet else "Dry" as "Wet"', 22, "`as` comes before `else`"),
    ],
)
def test_a_mistake_in_the_wording_is_placed(line, column, cause):
    (error,) = Document(line).errors()
    assert error.column == column
    assert cause in error.cause


def test_renaming_and_drafting_leave_the_statements_alone():
    document = Document(WET + "wet(?p) -> cold(?p)\n")
    document.apply(rename(document, "predicate", "wet", "damp"))
    document.apply(draft_declarations(document))
    assert document.text.splitlines()[:2] == [
        WET.replace("wet(", "damp(").strip(),
        'goal cold(?p) "Cold"',
    ]
