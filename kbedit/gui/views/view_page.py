"""One view on screen: its areas, and the splitters between them."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QSplitter, QVBoxLayout, QWidget

from kbedit.gui.views.area import Area
from kbedit.gui.views.registry import View
from kbedit.gui.views.view_layout import ViewLayout

_PARTS = 10_000  # Qt scales sizes that add up to more than it has


class _Splitter(QSplitter):
    """Keeps its parts' shares, which Qt would lose on the way to another size and back."""

    def __init__(self, across: bool, parts: dict[QWidget, float], shares: list[float]) -> None:
        direction = Qt.Orientation.Horizontal if across else Qt.Orientation.Vertical
        super().__init__(direction, childrenCollapsible=False)
        self._shares = shares
        if len(shares) != len(parts):
            shares[:] = parts.values()
        for part in parts:
            self.addWidget(part)
        self.splitterMoved.connect(self._take_shares)

    def share_out(self) -> None:
        self.setSizes([round(share * _PARTS) for share in self._shares])

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.share_out()

    def _take_shares(self) -> None:
        sizes = self.sizes()
        self._shares[:] = [
            size / sum(sizes) or share for size, share in zip(sizes, self._shares, strict=True)
        ]


class ViewPage(QWidget):
    def __init__(self, view: View, arranged: ViewLayout) -> None:
        super().__init__()
        self.view, self.arranged = view, arranged
        self.areas = {name: Area() for name in view.areas}
        self._bands: dict[_Splitter, list[str]] = {}
        bands: dict[QWidget, float] = {}
        for number, (share, areas) in enumerate(view.bands):
            parts: dict[QWidget, float] = {self.areas[name]: part for name, part in areas.items()}
            band = _Splitter(not view.columns, parts, arranged.shares.setdefault(str(number), []))
            self._bands[band], bands[band] = list(areas), share
        self._whole = _Splitter(view.columns, bands, arranged.shares.setdefault("whole", []))
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 2, 0, 0)
        column.addWidget(self._whole)

    def show_only(self, names: list[str]) -> None:
        for name, area in self.areas.items():
            area.setVisible(name in names)
        for band, its_names in self._bands.items():
            band.setVisible(any(name in names for name in its_names))
        for splitter in (self._whole, *self._bands):
            splitter.share_out()
