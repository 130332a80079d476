"""The Python in the manual and the README runs as written."""

import re
import shutil

import pytest


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_each_block_runs(page, examples, tmp_path, monkeypatch):
    shutil.copytree(examples, tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    blocks = re.findall(r"```python\n(.*?)```", (examples.parent / page).read_text(), re.DOTALL)
    assert blocks
    # Each block goes on from those before it.
    names = {"__name__": "__main__"}
    for block in blocks:
        exec(compile(block, page, "exec"), names)
