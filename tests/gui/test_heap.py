import gc
import weakref

from kbedit.gui.app.heap import Heap


class Loop:
    def __init__(self):
        self.itself = self


def test_frozen_garbage_is_freed_once_the_heap_outgrows_its_allowance():
    heap = Heap()
    heap.job_started()
    garbage = weakref.ref(Loop())
    heap.job_ended(was_long=True)
    gc.collect()
    assert garbage() is not None
    heap._blocks_allowed = 0
    heap.job_started()
    heap.job_ended(was_long=True)
    assert garbage() is None
    assert gc.isenabled()
