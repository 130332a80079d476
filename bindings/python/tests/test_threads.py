"""The GIL, Ctrl+C and forks. Each test waits for an event, and none for a time."""

import multiprocessing
import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import nestwire
from nestwire import Mesh

PATIENCE = 120


def once(event, action):
    threading.Thread(target=lambda: event.wait(PATIENCE) and action(), daemon=True).start()


def press_control_c():
    signal.raise_signal(signal.SIGINT)


def endless_simulation(started):
    """Native work that would take hours. It tells when it has begun."""

    @nestwire.modifier
    def tell(mesh: Mesh) -> Mesh:
        started.set()
        return mesh

    scene = nestwire.Scene()
    scene.add("SoftBody", scene.add(tell, scene.add("Grid", columns=150, rows=150)))
    scene.frame = 90_000
    return scene


def test_control_c_cancels_native_work_while_other_threads_run():
    started = threading.Event()
    scene = endless_simulation(started)
    once(started, press_control_c)
    with pytest.raises(KeyboardInterrupt):
        scene.evaluate()
    scene.frame = 0
    assert scene.evaluate().errors == []


def test_another_thread_can_cancel():
    started = threading.Event()
    scene = endless_simulation(started)
    once(started, scene.cancel)
    with pytest.raises(nestwire.Error) as caught:
        scene.evaluate()
    assert caught.value.kind == "cancelled"
    scene.cancel()
    scene.frame = 0
    assert scene.evaluate().errors == []


@pytest.mark.parametrize("kind", ["spin_value", "spin_source"])
def test_control_c_stops_a_function_and_leaves_no_error_behind(kind):
    started, may_end = threading.Event(), threading.Event()

    def spin():
        while not may_end.is_set():
            started.set()

    @nestwire.value
    def spin_value() -> float:
        spin()
        return 1

    @nestwire.source
    def spin_source() -> Mesh:
        spin()
        return Mesh([[0, 0, 0]])

    scene = nestwire.Scene()
    node = scene.add(kind)
    if kind == "spin_value":
        scene.add("Box", size=node)
    once(started, press_control_c)
    with pytest.raises(KeyboardInterrupt):
        scene.evaluate()
    may_end.set()
    assert (scene.evaluate().errors, scene.stats().objects) == ([], 1)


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
