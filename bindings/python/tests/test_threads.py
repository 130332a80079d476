"""The GIL, Ctrl+C and forks. Each test waits for an event, and none for a time."""

import itertools
import multiprocessing
import os
import queue
import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import nestwire
from nestwire import Mesh

PATIENCE = 120


@pytest.fixture(autouse=True)
def hearing_control_c():
    """A process that a script has started in the background ignores it."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


def trigger(action):
    """A function whose first call has another thread act. Unlike an Event, it has no lock for Ctrl+C to leave held."""
    calls = queue.SimpleQueue()
    threading.Thread(target=lambda: calls.get(timeout=PATIENCE) and action(), daemon=True).start()
    return lambda: calls.put(True)


def press_control_c():
    signal.raise_signal(signal.SIGINT)


def endless_simulation(started):
    """Native work that would take hours. It tells when it has begun."""

    @nestwire.modifier
    def tell(mesh: Mesh) -> Mesh:
        started()
        return mesh

    scene = nestwire.Scene()
    scene.add("SoftBody", scene.add(tell, scene.add("Grid", columns=150, rows=150)))
    scene.frame = 90_000
    return scene


def test_control_c_cancels_native_work_while_other_threads_run():
    scene = endless_simulation(trigger(press_control_c))
    with pytest.raises(KeyboardInterrupt):
        scene.evaluate()
    scene.frame = 0
    assert scene.evaluate().errors == []


def test_another_thread_can_cancel():
    scene = endless_simulation(trigger(lambda: scene.cancel()))  # noqa: PLW0108
    with pytest.raises(nestwire.Error) as caught:
        scene.evaluate()
    assert caught.value.kind == "cancelled"
    scene.cancel()
    scene.frame = 0
    assert scene.evaluate().errors == []


@pytest.mark.parametrize("kind", ["spin_value", "spin_source"])
def test_control_c_stops_a_function_and_leaves_no_error_behind(kind):
    started, may_end = trigger(press_control_c), threading.Event()

    def spin():
        started()
        while not may_end.is_set():
            pass

    @nestwire.value
    def spin_value(own: int) -> float:
        spin()
        return 1

    @nestwire.source
    def spin_source(own: int) -> Mesh:
        spin()
        return Mesh([[0, 0, 0]])

    scene = nestwire.Scene()
    # Some of them wait for the GIL when the signal comes.
    for own in range(6):
        node = scene.add(kind, own=own)
        if kind == "spin_value":
            scene.add("Box", size=node)
    with pytest.raises(KeyboardInterrupt):
        scene.evaluate()
    may_end.set()
    assert (scene.evaluate().errors, scene.stats().objects) == ([], 6)


def test_control_c_reaches_a_scene_inside_a_function():
    inner = endless_simulation(trigger(press_control_c))

    @nestwire.source
    def outer() -> Mesh:
        return inner.mesh()

    scene = nestwire.Scene()
    scene.add(outer)
    with pytest.raises(KeyboardInterrupt):
        scene.evaluate()


def test_control_c_never_leaves_an_edit_open(scene):
    box = scene.add("Box")
    for attempt in range(100):
        started = trigger(press_control_c)
        with pytest.raises(KeyboardInterrupt):
            for size in itertools.count(2 + attempt):
                box.size = size
                started()
        scene.undo()


def test_busy_scenes_keep_no_other_waiting():
    count = os.cpu_count() + 1
    all_at_work = threading.Barrier(count)

    @nestwire.value
    def meet() -> int:
        return all_at_work.wait(PATIENCE)

    with ThreadPoolExecutor(count) as threads:
        assert sorted(threads.map(lambda _: nestwire.Scene().add(meet).result.get(), range(count))) == [*range(count)]


def test_many_functions_on_many_threads_do_not_deadlock():
    @nestwire.modifier
    def swell(mesh: Mesh, by: float) -> Mesh:
        return mesh.with_positions(mesh.positions + by * mesh.normals)

    def build(by):
        scene = nestwire.Scene()
        scene.add(swell, *(scene.add("Grid", columns=200 + own, rows=200) for own in range(12)), by=by)
        return scene.mesh().positions[:, 1]

    with ThreadPoolExecutor(4) as threads:
        for by, heights in enumerate(threads.map(build, range(8), timeout=PATIENCE)):
            assert np.allclose(heights, by)


def faces_of_a_grid(columns):
    scene = nestwire.Scene()
    scene.add("Grid", columns=columns, rows=2)
    return scene.stats().faces


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_process_evaluates():
    assert faces_of_a_grid(3) == 2
    with multiprocessing.get_context("fork").Pool(2) as pool:
        assert pool.map_async(faces_of_a_grid, [4, 5]).get(PATIENCE) == [3, 4]
