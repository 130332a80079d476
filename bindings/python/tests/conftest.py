from pathlib import Path

import pytest

import nestwire
from nestwire import _kinds

ROOT = Path(__file__).parents[3]


@pytest.fixture
def examples():
    return ROOT / "examples"


@pytest.fixture
def scene():
    return nestwire.Scene()


@pytest.fixture(autouse=True)
def own_kinds(monkeypatch):
    """What one test registers, no other sees."""
    monkeypatch.setattr(_kinds, "_registered", {})
