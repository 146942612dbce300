"""The clock of a revision: it plays, replays, or stops after each step."""

from collections.abc import Sequence
from math import ceil, inf

from PySide6.QtCore import QObject, QSignalBlocker, QVariantAnimation, Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QWidget

from kbedit.explain.graphs.wave import WaveStep
from kbedit.gui.app.preferences import preferences
from kbedit.gui.widgets.buttons import local_action

_MILLISECONDS_A_SLOW_STEP = 500
_MILLISECONDS_A_QUICK_STEP = 110
_MILLISECONDS_OF_A_QUICK_PLAY = 450
_PREFERENCE = "animate revisions"


class Playback(QObject):
    """`time` counts steps, and is infinite once the revision is over. Replay is always slow."""

    moved = Signal()

    def __init__(self, parent: QObject, is_slow: bool) -> None:
        super().__init__(parent)
        self.time = inf
        self.steps: Sequence[WaveStep] = ()
        self._is_slow = is_slow
        self._pauses = self._is_hurried = False
        self.clock = QVariantAnimation(self)
        self.clock.valueChanged.connect(self._set_time)
        self.clock.finished.connect(self._arrive)

    @property
    def text(self) -> str:
        """What is happening in the present step, if there is time to read it."""
        if self.time == inf or self._is_hurried:
            return ""
        number = max(ceil(self.time), 1)
        return f"Step {number} of {len(self.steps)}: {self.steps[number - 1].text}"

    def begin(self, steps: Sequence[WaveStep], play: bool) -> None:
        self.steps = steps
        if play and steps and is_animated():
            quick = min(_MILLISECONDS_A_QUICK_STEP, _MILLISECONDS_OF_A_QUICK_PLAY / len(steps))
            self._run(0, len(steps), _MILLISECONDS_A_SLOW_STEP if self._is_slow else quick)
        else:
            self.finish()

    def replay(self) -> None:
        if self.steps:
            self._run(0, len(self.steps), _MILLISECONDS_A_SLOW_STEP)

    def step(self) -> None:
        """To the end of the next step, and wait there. After the last it is over."""
        done = ceil(self.time) if self._pauses else 0
        if done < len(self.steps):
            self._run(done, done + 1, _MILLISECONDS_A_SLOW_STEP, pauses=True)
        else:
            self.finish()

    def finish(self) -> None:
        self.clock.stop()
        self._pauses = False
        self._set_time(inf)

    def actions(self, owner: QWidget) -> tuple[QAction, QAction, QAction]:
        """Replay, step, and whether revisions play unasked."""
        replay = local_action(owner, "Replay the revision", self.replay, "R", icon="run")
        step = local_action(owner, "Step through the revision", self.step, "S", icon="step")
        unasked = local_action(owner, "Animate revisions", self._toggle_animation)
        unasked.setCheckable(True)

        def follow() -> None:
            replay.setEnabled(bool(self.steps))
            step.setEnabled(bool(self.steps))
            if self.time == inf:
                unasked.setChecked(is_animated())

        follow()
        self.moved.connect(follow)
        return replay, step, unasked

    def _toggle_animation(self) -> None:
        preferences().setValue(_PREFERENCE, not is_animated())
        self.finish()

    def _run(self, start: int, end: int, milliseconds_a_step: float, pauses: bool = False) -> None:
        self.clock.stop()
        self._pauses = pauses
        self._is_hurried = milliseconds_a_step < _MILLISECONDS_A_SLOW_STEP
        with QSignalBlocker(self.clock):
            # Just after the start, so that the step under way is the one that `time` rounds up to.
            self.clock.setStartValue(start + 1e-6)
            self.clock.setEndValue(float(end))
            self.clock.setDuration(round((end - start) * milliseconds_a_step))
        self.clock.start()
        self._set_time(start + 1e-6)

    def _arrive(self) -> None:
        if not self._pauses:
            self.finish()

    def _set_time(self, time: float) -> None:
        self.time = time
        self.moved.emit()


def is_animated() -> bool:
    return bool(preferences().value(_PREFERENCE, True, type=bool))
