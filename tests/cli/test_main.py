from importlib.metadata import version

import pytest

from tests.support.controller import cli


def test_it_tells_its_version():
    done = cli("--version")
    assert (done.returncode, done.stdout) == (
        0,
        f"table-controller {version('table-controller')}\n",
    )


@pytest.mark.parametrize("file", ["__init__.py", "registry.py"])
def test_a_strangers_drivers_folder_gets_a_remedy_and_no_traceback(tmp_path, file):
    (tmp_path / "drivers").mkdir()
    (tmp_path / "drivers" / file).touch()
    done = cli("doctor", "--data-dir", tmp_path / "data", cwd=tmp_path)
    assert done.returncode == 2
    assert "another package named drivers" in done.stderr
