from typer.testing import CliRunner

from table_controller.cli.main import build_app
from table_controller.web.managers import Managers, is_password


def manager(*arguments, typed=None):
    return CliRunner().invoke(build_app("manager"), ["manager", *arguments], input=typed)


def test_a_manager_is_added_listed_and_removed():
    assert manager("add", "Ana", typed=b"correct horse\r\n").exit_code == 0
    managers = Managers()
    assert is_password("correct horse", managers.hashes()["ana"])
    assert "horse" not in managers.path.read_text()
    assert managers.path.stat().st_mode & 0o077 == 0
    assert manager("list").stdout == "ana\n"
    assert manager("remove", "ana").exit_code == 0
    assert manager("list").stdout == ""


def test_a_missing_or_unknown_name_is_explained():
    assert "manager add NAME" in str(manager("add").exception)
    assert "has no manager bo" in str(manager("remove", "bo").exception)
