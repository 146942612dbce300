"""How the user has arranged one view. It is remembered between runs."""

import json
from contextlib import suppress
from dataclasses import asdict, dataclass, field

from kbedit.gui.app.preferences import preferences
from kbedit.gui.views.registry import PANELS, View


@dataclass
class ViewLayout:
    """Only what differs from the registry, so it still holds when panels come and go."""

    moved: dict[str, str] = field(default_factory=dict)  # a panel's area
    front: dict[str, str] = field(default_factory=dict)  # an area's panel
    shares: dict[str, list[float]] = field(default_factory=dict)  # of a splitter's parts

    def places(self, view: View) -> dict[str, str]:
        """The area of each of the view's panels."""
        given = {spec.key: spec.places[view.key] for spec in PANELS if view.key in spec.places}
        return given | {
            key: area for key, area in self.moved.items() if key in given and area in view.areas
        }

    def remember(self, view: View) -> None:
        preferences().setValue(f"views/{view.key}", json.dumps(asdict(self)))


def remembered_layout(view: View) -> ViewLayout:
    with suppress(TypeError, ValueError):
        return ViewLayout(**json.loads(str(preferences().value(f"views/{view.key}", "{}"))))
    return ViewLayout()
