import pytest

from table_controller.errors import InputError
from table_controller.web.managers import Managers

LINES = "# day shift\r\n\r\n Ana : $argon2id$one \r\nbo:$argon2id$two"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_saved_by_an_editor_reads_like_a_clean_one(tmp_path, encoding):
    (tmp_path / "managers").write_bytes(LINES.encode(encoding))
    hashes = Managers(tmp_path / "managers").hashes()
    assert hashes == {"ana": "$argon2id$one", "bo": "$argon2id$two"}


def test_a_bad_line_is_named_without_its_text_and_nothing_is_overwritten(tmp_path):
    (tmp_path / "managers").write_text("ana:$argon2id$one\nbo:plain-secret\n")
    with pytest.raises(InputError, match="line 2") as error:
        Managers(tmp_path / "managers").remove("ana")
    assert "plain-secret" not in str(error.value)
    assert "ana:" in (tmp_path / "managers").read_text()


@pytest.mark.parametrize(
    ("name", "password"),
    [("ana", "short"), ("ana", "x" * 257), ("two words", "long enough"), ("a:b", "long enough")],
)
def test_an_unfit_name_or_password_is_refused(tmp_path, name, password):
    with pytest.raises(InputError):
        Managers(tmp_path / "managers").add(name, password)
    assert not (tmp_path / "managers").exists()
