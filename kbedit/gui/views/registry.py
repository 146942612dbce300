"""The views and their panels. A panel is imported and built only when it is first needed."""

from collections.abc import Mapping
from typing import Literal, NamedTuple


class Fold(NamedTuple):
    """In a window that is less than `lines` of text high, an area's panels are tabs of another."""

    area: str
    into: str
    lines: int = 42  # which has room for one table above another


class View(NamedTuple):
    """Bands side by side (`columns`) or one above another, each cut into areas the other way.

    The numbers are shares of the room. Every view has a "main" area. An empty area takes none.
    """

    key: str
    title: str
    shortcut: str
    columns: bool
    bands: tuple[tuple[float, Mapping[str, float]], ...]
    folds: tuple[Fold, ...] = ()

    @property
    def areas(self) -> list[str]:
        return [name for _, areas in self.bands for name in areas]


class MenuItem(NamedTuple):
    """A menu item that shows its panel and then calls one of the panel's methods."""

    menu: Literal["File", "Edit", "Knowledge", "View"]
    text: str
    method: str
    shortcut: str = ""
    icon: str = ""
    follows_focus: bool = False  # a panel that has the focus and such a method takes it instead


class PanelSpec(NamedTuple):
    key: str
    widget: str  # "module:Class", under kbedit.gui.panels
    title: str
    # Its area in each view that has it. Panels in one area are tabs, in this list's order.
    # With no place it is a stage: it fills the window until it emits `dismissed`.
    places: Mapping[str, str]
    shortcut: str = ""
    commands: tuple[MenuItem, ...] = ()
    optional: bool = False  # it has no tab until it is asked for


PANELS: tuple[PanelSpec, ...] = (
    PanelSpec("rules", "statements.panel:RulesPanel", "Rules", {"edit": "side"}, "Ctrl+1"),
    PanelSpec("facts", "statements.panel:FactsPanel", "Facts", {"edit": "side"}, "Ctrl+2"),
    PanelSpec(
        "text",
        "text:TextPanel",
        "Text",
        {"edit": "side"},
        "Ctrl+3",
        (
            MenuItem("Edit", "&Find…", "start_finding", "Ctrl+F", "search", follows_focus=True),
            MenuItem("Edit", "Find &next", "find_next", "F3"),
            MenuItem("Edit", "Find &previous", "find_previous", "Shift+F3"),
            MenuItem("Edit", "R&eplace…", "start_replacing", "Ctrl+H"),
            MenuItem("Edit", "Go to &definition", "go_to_definition", "F12"),
            MenuItem("Edit", "Rena&me everywhere…", "rename", "Ctrl+Shift+R"),
            MenuItem("Knowledge", "Draft &declarations", "draft_declarations"),
            MenuItem("Edit", "&Wrap or unwrap long lines", "toggle_wrapping", "Alt+Z"),
        ),
    ),
    PanelSpec(
        "consult",
        "consult.panel:ConsultPanel",
        "Interview",
        {"consult": "main"},
        commands=(
            MenuItem("Knowledge", "New &case", "new_case", "Ctrl+Shift+N"),
            MenuItem("Knowledge", "&Keep the case", "keep_case", "Ctrl+Shift+K"),
        ),
    ),
    PanelSpec("kept", "consult.kept:KeptCasesPanel", "Kept cases", {"consult": "side"}),
    PanelSpec("cases", "cases.panel:CasesPanel", "Cases", {"data": "main"}),
    PanelSpec(
        "graph",
        "graph:GraphPanel",
        "Support graph",
        {"edit": "main", "consult": "lower"},
        "Ctrl+5",
        (
            MenuItem("File", "Export &graph…", "export", icon="export"),
            MenuItem("View", "&Animate revisions, or stop", "toggle_animation"),
        ),
    ),
    PanelSpec("grid", "grid.panel:GridPanel", "Grid", {"edit": "main"}, "Ctrl+G"),
    PanelSpec(
        "model",
        "model.panel:ModelPanel",
        "Model",
        {"edit": "main"},
        optional=True,
        commands=(
            MenuItem("Knowledge", "Add model &variable…", "add_variable"),
            MenuItem("File", "Export mode&l as BIF…", "export_bif"),
        ),
    ),
    PanelSpec(
        "beliefs",
        "beliefs.panel:BeliefsPanel",
        "Beliefs",
        {"edit": "lower side", "data": "side"},
        "Ctrl+6",
    ),
    PanelSpec(
        "why",
        "why:WhyPanel",
        "Why",
        {"edit": "lower", "consult": "lower side", "data": "lower side"},
        "Ctrl+7",
    ),
    PanelSpec("what_matters", "what_matters:WhatMattersPanel", "What matters", {"edit": "lower"}),
    PanelSpec("trials", "trials.panel:TrialsPanel", "Trials", {"edit": "lower"}, "Ctrl+4"),
    PanelSpec("ask", "ask:AskPanel", "Ask", {"edit": "lower"}, "Ctrl+K"),
    PanelSpec("changes", "changes:ChangesPanel", "Changes", {"edit": "lower"}, "Ctrl+8"),
    PanelSpec("derived", "derived:DerivedPanel", "Derived rules", {"edit": "lower"}, optional=True),
    PanelSpec("problems", "problems:ProblemsPanel", "Problems", {"edit": "lower"}, "Ctrl+9"),
    PanelSpec(
        "review",
        "maintenance.review:ReviewPanel",
        "Review",
        {"edit": "main"},
        optional=True,
        commands=(MenuItem("Knowledge", "Revie&w the rules", "refresh", icon="search"),),
    ),
    PanelSpec(
        "compare",
        "maintenance.compare:ComparePanel",
        "Compare",
        {"edit": "main"},
        optional=True,
        commands=(
            MenuItem("Knowledge", "Com&pare with the saved file", "compare_with_saved"),
            MenuItem("Knowledge", "Compare with an&other file…", "choose_file"),
        ),
    ),
    PanelSpec(
        "report",
        "maintenance.report:ReportPanel",
        "Report",
        {"edit": "lower", "consult": "lower side"},
        optional=True,
        commands=(MenuItem("File", "&Export report…", "export"),),
    ),
    PanelSpec("present", "present.panel:PresentPanel", "Present", {}, "F5"),
)

_VIEWS = (
    View("edit", "Edit", "F6", True, (
        (0.31, {"side": 0.55, "lower side": 0.45}),
        (0.69, {"main": 0.735, "lower": 0.265}),
    ), folds=(Fold("lower side", "side"), Fold("lower", "main"))),
    View("consult", "Consult", "F7", True, (
        (0.73, {"main": 0.48, "lower": 0.52}),
        (0.27, {"side": 0.4, "lower side": 0.6}),
    ), folds=(Fold("side", "main"), Fold("lower", "main", 66), Fold("lower side", "main"))),
    View("data", "Data", "F8", True, (
        (0.68, {"main": 0.6, "lower": 0.4}),
        (0.32, {"side": 0.5, "lower side": 0.5}),
    ), folds=(Fold("lower side", "side"),)),
)  # fmt: skip
VIEWS = {view.key: view for view in _VIEWS}
