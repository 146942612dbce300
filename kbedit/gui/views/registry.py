"""The list of panels. Each is imported and built only when it is first needed."""

from typing import Literal, NamedTuple

# "stage" fills the window, until the panel emits `dismissed`.
Place = Literal["left", "lower left", "centre", "lower centre", "right", "stage"]


class Command(NamedTuple):
    """A menu item that shows its panel and then calls one of the panel's methods."""

    menu: Literal["File", "Edit", "Knowledge", "View"]
    text: str
    method: str
    shortcut: str = ""
    icon: str = ""


class PanelSpec(NamedTuple):
    key: str
    widget: str  # "module:Class", under kbedit.gui.panels
    title: str
    place: Place  # panels in one place are tabs, in this list's order
    shortcut: str = ""
    commands: tuple[Command, ...] = ()


PANELS: tuple[PanelSpec, ...] = (
    PanelSpec("rules", "statements.panel:RulesPanel", "Rules", "left", "Ctrl+1"),
    PanelSpec("facts", "statements.panel:FactsPanel", "Facts", "left", "Ctrl+2"),
    PanelSpec(
        "text",
        "text:TextPanel",
        "Text",
        "left",
        "Ctrl+3",
        (
            Command("Edit", "&Find…", "start_finding", "Ctrl+F", "search"),
            Command("Edit", "Find &next", "find_next", "F3"),
            Command("Edit", "Find &previous", "find_previous", "Shift+F3"),
            Command("Edit", "R&eplace…", "start_replacing", "Ctrl+H"),
            Command("Edit", "Go to &definition", "go_to_definition", "F12"),
            Command("Edit", "Rena&me everywhere…", "rename", "Ctrl+Shift+R"),
            Command("View", "&Wrap or unwrap long lines", "toggle_wrapping", "Alt+Z"),
        ),
    ),
    PanelSpec("cases", "cases.panel:CasesPanel", "Cases", "left"),
    PanelSpec("trials", "trials.panel:TrialsPanel", "Trials", "lower left", "Ctrl+4"),
    PanelSpec(
        "graph",
        "graph:GraphPanel",
        "Support graph",
        "centre",
        "Ctrl+5",
        (Command("File", "Export &graph…", "export", icon="export"),),
    ),
    PanelSpec(
        "model",
        "model.panel:ModelPanel",
        "Model",
        "centre",
        commands=(
            Command("Knowledge", "Add model &variable…", "add_variable"),
            Command("File", "Export mode&l as BIF…", "export_bif"),
        ),
    ),
    PanelSpec("beliefs", "beliefs:BeliefsPanel", "Beliefs", "right", "Ctrl+6"),
    PanelSpec("why", "why:WhyPanel", "Why", "lower centre", "Ctrl+7"),
    PanelSpec("what_matters", "what_matters:WhatMattersPanel", "What matters", "lower centre"),
    PanelSpec("ask", "ask:AskPanel", "Ask", "lower centre", "Ctrl+K"),
    PanelSpec("changes", "changes:ChangesPanel", "Changes", "lower centre", "Ctrl+8"),
    PanelSpec("derived", "derived:DerivedPanel", "Derived rules", "lower centre"),
    PanelSpec("problems", "problems:ProblemsPanel", "Problems", "lower centre", "Ctrl+9"),
    PanelSpec("present", "present.panel:PresentPanel", "Present", "stage", "F5"),
)
