from types import SimpleNamespace

import pytest

from table_controller.web.access import SESSION_SECONDS, Access, one_time_access
from table_controller.web.managers import Managers
from table_controller.web.refusals import Refused
from tests.support.screens import PASSWORD, access_for_ana


@pytest.fixture
def clock():
    return SimpleNamespace(now=0.0)


@pytest.fixture
def access(clock):
    return access_for_ana(manager_seconds=180, clock=lambda: clock.now)


def status_of(access, name, password, address="here"):
    try:
        access.sign_in(name, password, address)
    except Refused as error:
        return error.status
    return 200


def test_a_managers_rights_end_before_the_session_does(access, clock):
    cookies = {access.cookie: access.sign_in("Ana ", PASSWORD, "here")}
    assert access.visitor(cookies) == ("ana", 180)
    clock.now = 181
    assert access.visitor(cookies) == ("ana", 0)
    clock.now = SESSION_SECONDS
    assert access.visitor(cookies) is None


def test_another_managers_password_does_not_admit_an_unknown_name(access):
    assert status_of(access, "nobody", PASSWORD) == 401


def test_five_wrong_sign_ins_stop_that_address_for_a_minute(access, clock):
    assert [status_of(access, "ana", "wrong") for _ in range(6)] == [401] * 5 + [429]
    assert status_of(access, "ana", PASSWORD) == 429
    assert status_of(access, "ana", PASSWORD, "elsewhere") == 200
    clock.now = 60
    assert status_of(access, "ana", PASSWORD) == 200


def test_guesses_at_one_name_are_limited_across_addresses(access):
    statuses = [status_of(access, "ana", "wrong", f"pc-{number}") for number in range(16)]
    assert statuses == [401] * 15 + [429]


def test_right_sign_ins_are_not_limited(access):
    assert {status_of(access, "ana", PASSWORD) for _ in range(20)} == {200}


def test_removing_a_manager_ends_their_session(tmp_path):
    managers = Managers(tmp_path / "managers")
    managers.add("josé", "contraseña uno")
    access = Access(managers.hashes)
    cookies = {access.cookie: access.sign_in("Jose\u0301", "contrasen\u0303a uno", "here")}
    assert access.visitor(cookies).name == "josé"
    managers.remove("josé")
    assert access.visitor(cookies) is None


def test_with_no_manager_a_sign_in_says_how_to_add_one():
    with pytest.raises(Refused, match="table-controller manager add NAME"):
        Access(dict).sign_in("ana", PASSWORD, "here")


def test_a_one_time_login_works_and_leaves_no_file():
    access, name, password = one_time_access()
    assert status_of(access, name, password) == 200
    assert not Managers().path.exists()
