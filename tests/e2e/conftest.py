import itertools
import shutil
import tempfile
from pathlib import Path

import imagekit as kit
import pytest
from support import BINARY, report


@pytest.fixture
def save(tmp_path):
    """Writes an image, an archive's members, or bytes, to a new file."""
    numbers = itertools.count()

    def write(content, suffix=".tar"):
        if isinstance(content, kit.Image):
            content = kit.docker_members(content)
        path = tmp_path / f"file{next(numbers)}{suffix}"
        path.write_bytes(kit.archive(content) if isinstance(content, dict) else content)
        return path

    return write


@pytest.fixture
def audit(save):
    def run(content, *arguments, policy=None):
        if policy is not None:
            arguments += ("--policy", save(policy.encode(), ".yaml"))
        return report("--image", save(content), *arguments)

    return run


@pytest.fixture
def open_folder():
    """A folder that any user can enter, with a copy of the binary."""
    with tempfile.TemporaryDirectory() as name:
        Path(name).chmod(0o755)
        shutil.copy(BINARY, Path(name, "sbx-audit"))
        yield Path(name)
