"""Gathering a report's parts, and setting them as one HTML or PDF file."""

import base64
import datetime
import errno
import hashlib
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import dropwhile, groupby, takewhile
from pathlib import Path
from typing import Any, NamedTuple

import jinja2

from kbedit.consulting.adviser import Adviser
from kbedit.consulting.consultation import Consultation
from kbedit.explain.graphs.colour_scale import PAPER
from kbedit.explain.graphs.diagram import Diagram, printable
from kbedit.explain.graphs.signature import is_signed, signed
from kbedit.explain.graphs.svg import to_svg
from kbedit.explain.wording import counted
from kbedit.language.document.document import Document
from kbedit.language.syntax.statements import Rule, Statement
from kbedit.maintenance.report import knowledge
from kbedit.maintenance.report.bars import bar
from kbedit.maintenance.report.cases import CasePages
from kbedit.maintenance.report.grids import ROWS_IN_A_PART, Section, sections
from kbedit.maintenance.report.withholding import without_others
from kbedit.maintenance.review.findings import Finding, names
from kbedit.maintenance.review.review import review
from kbedit.progress import Progress, quietly
from kbedit.reasoning.reasoner import Reasoner
from kbedit.workspace.cases import OpenCase, kept_cases
from kbedit.workspace.checking import check
from kbedit.workspace.files import Files

FILE_KINDS = {".html": "Web page", ".pdf": "PDF"}
_LONGEST_TITLE = 100
_LARGEST_PICTURE = 650, 640  # in pixels of CSS

# Sets parts of HTML as a PDF, given a title and a footer. It needs Qt, so a front supplies it.
Printer = Callable[[Sequence[str], str, str, Progress], bytes]


class ReportedBase(NamedTuple):
    """A snapshot of a base, which another thread may read."""

    title: str
    preface: list[list[str]]  # the lines of each paragraph of the opening comment, after the title
    files: list[str]
    fingerprint: str  # of the text, so that a signature is for one version
    statements: list[Statement]
    notes: dict[Statement, str]

    @classmethod
    def of(cls, files: Files) -> "ReportedBase":
        lines = _opening_comment(files.main.document)
        has_title = bool(lines) and len(lines[0]) <= _LONGEST_TITLE
        texts = "\0".join(file.document.text for file in files.members).replace("\r\n", "\n")
        return cls(
            lines[0].strip("#-=. ") if has_title else files.main.disk.path.stem,
            [list(own) for has_text, own in groupby(lines[has_title:], bool) if has_text],
            [file.name for file in files.members],
            hashlib.sha256(texts.encode(errors="backslashreplace")).hexdigest()[:12],
            files.document.statements(),
            files.document.notes(),
        )


def _opening_comment(document: Document) -> list[str]:
    """Return its lines from the first with any words. A line that only rules off is empty."""
    entries = dropwhile(lambda entry: not entry.text.strip(), document)
    lines = (entry.text.strip() for entry in takewhile(lambda entry: entry.is_comment, entries))
    texts = (line.lstrip("#").strip() if line.strip("#-=*_. ") else "" for line in lines)
    return list(dropwhile(lambda text: not text, texts))


def suffix_of(path: Path) -> str:
    """Raises ValueError if it is of no kind that a report can be."""
    suffix = ".html" if path.suffix.lower() == ".htm" else path.suffix.lower()
    if suffix not in FILE_KINDS:
        raise ValueError(f"the name of a report must end in {' or '.join(FILE_KINDS)}")
    return suffix


def check_replaceable(path: Path, how_to_force: str) -> None:
    """A report that someone has since annotated or signed is no longer kbedit's to replace."""
    old = path.read_bytes() if path.is_file() else b""
    if old and not is_signed(old, suffix_of(path)):
        cause = f"it is not a report as kbedit wrote it; {how_to_force} to replace it"
        raise FileExistsError(errno.EEXIST, cause, str(path))


def report(
    source: ReportedBase,
    printer: Printer | None = None,
    case: OpenCase | None = None,
    overrides: Mapping[str, Any] | None = None,
    progress: Progress = quietly,
) -> bytes:
    """Return a report on the whole base, or on just that case, which then names nobody else.

    It is a web page, or with a `printer` a PDF.
    """
    reasoner = Reasoner(source.statements, overrides, progress)
    content = _content(source, reasoner, case, overrides)
    is_paper = printer is not None

    def picture(diagram: Diagram) -> tuple[str, int]:
        progress("Drawing the graphs", 0, 0)
        svg, width = to_svg(diagram, reasoner.settings.tag, _LARGEST_PICTURE)
        return f"data:image/svg+xml;base64,{base64.b64encode(svg.encode()).decode()}", width

    templates = template_environment()
    templates.globals |= content | {"paper": is_paper, "picture": picture}
    chapters = _chapters(content, templates.get_template("chapters.html").module)
    parts = []
    for done, chapter in enumerate(chapters):
        progress("Writing the report", done, len(chapters))
        parts.append(chapter())
    page = templates.get_template("page.html")
    if printer is None:
        return signed(page.render(parts=parts).encode(), ".html")
    footer = f"{source.files[0]} · version {source.fingerprint}"
    sheets = [page.render(parts=[part]) for part in parts]
    return signed(printer(sheets, content["title"], footer, progress), ".pdf")


def template_environment(*packages: str) -> jinja2.Environment:
    """Return the report's templates and those of these packages. They escape all text."""
    loaders = [jinja2.PackageLoader(each) for each in (*packages, __package__ or "")]
    templates = jinja2.Environment(
        loader=jinja2.ChoiceLoader(loaders),
        autoescape=True,
        auto_reload=False,
        undefined=jinja2.StrictUndefined,
        finalize=lambda value: printable(value) if type(value) is str else value,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.globals |= {"paper": False, "colours": PAPER, "shares": bar, "counted": counted}
    return templates


def _content(
    source: ReportedBase,
    reasoner: Reasoner,
    case: OpenCase | None,
    overrides: Mapping[str, Any] | None,
) -> dict[str, Any]:
    statements, notes = source.statements, source.notes
    base = knowledge.conclusions_in_force(statements, reasoner)
    vocabulary, rows = base.vocabulary, knowledge.rule_rows(statements, notes, base, reasoner)
    common = {
        "source": source,
        "settings": reasoner.settings,
        "today": datetime.date.today().isoformat(),
        "is_whole": case is None,
    }
    adviser = Adviser(reasoner)
    if case:
        view = adviser.view(Consultation.of_open(case))
        private, has_withheld = without_others(statements, view, case.kept)
        adviser = Adviser(Reasoner(private, overrides, reasoner.progress))
        page = CasePages(adviser, rows, graphs=6).of_case(view, case.kept)
        return common | {"title": page.title, "cases": [page], "has_withheld": has_withheld}
    pages, kept = CasePages(adviser, rows, graphs=1), kept_cases(statements)
    stated, left_out = pages.of_stated_facts(reasoner, statements)
    cases = []
    for done, each in enumerate(kept.values()):
        reasoner.progress("Working through the cases", done, len(kept))
        cases.append(pages.of_case(adviser.view(Consultation.of(each)), each))
    found = review(statements, None, overrides, reasoner.progress)
    return common | {
        "title": source.title,
        "words": knowledge.words(vocabulary),
        "sections": list(sections(base, rows, notes, reasoner, found.findings)),
        "has_rules": bool(rows or vocabulary.scores),
        "rule_count": len(rows),
        "tables": knowledge.chance_tables(statements, vocabulary),
        "cases": [*cases, *stated],
        "kept_count": len(kept),
        "left_out": left_out,
        "tests": check(reasoner, statements),
        "findings": [_numbered(f, rows) for f in found.findings if f.kind != "unused"],
        "unused": sorted(rows[f.rules[0]].number for f in found.findings if f.kind == "unused"),
        "limits": found.notes,
    }


def _numbered(
    finding: Finding, rows: Mapping[Rule, knowledge.RuleRow]
) -> tuple[str, str, list[int]]:
    """A rule with no name goes by its number, where the message leaves no doubt which it is."""
    message, called = finding.message, [names([rule]) for rule in finding.rules]
    for rule, text in zip(finding.rules, called, strict=True):
        if not rule.name and called.count(text) == 1 and rule in rows:
            message = message.replace(text, f"rule {rows[rule].number}")
    return finding.kind, message, [rows[rule].number for rule in finding.rules if rule in rows]


def _chapters(content: dict[str, Any], macros: Any) -> list[Callable[[], str]]:
    cases = [partial(macros.case, page, at) for at, page in enumerate(content["cases"])]
    if not content["is_whole"]:
        return [lambda: macros.front() + cases[0]() + macros.signing()]
    rules: list[list[Section]] = [[]]
    for section in content["sections"]:
        if sum(len(each.rows) + len(each.others) for each in rules[-1]) >= ROWS_IN_A_PART:
            rules.append([])
        rules[-1].append(section)
    return [
        lambda: macros.front() + macros.vocabulary() + macros.rules(rules[0], content["has_rules"]),
        *(partial(macros.rules, part, False) for part in rules[1:]),
        *[macros.model] * bool(content["tables"]),
        *cases,
        macros.signing,
    ]
