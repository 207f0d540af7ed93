import subprocess

import pytest

from table_controller.errors import InputError
from table_controller.mqtt.transport.endpoint import PASSWORD_VARIABLE, endpoint_for
from tests.support.stub_table import settings_of
from tests.support.studio_broker import make_certificate


@pytest.mark.parametrize(
    ("url", "shown"),
    [
        ("embedded", "mqtt://127.0.0.1:1883"),
        ("mqtt://broker.test", "mqtt://broker.test:1883"),
        ("MQTTS://Broker.test/", "mqtts://broker.test:8883"),
        ("mqtt://ana@[::1]:9", "mqtt://[::1]:9"),
        ("ws://broker.test", "ws://broker.test:80/mqtt"),
        ("wss://broker.test/a/b", "wss://broker.test:443/a/b"),
        ("mqtt://a, ws://b:9/,mqtt://a:1883", "mqtt://a:1883 ws://b:9/"),
        ("mqtt://ana,bo@a", "mqtt://a:1883"),
    ],
)
def test_urls_get_their_usual_ports(url, shown):
    assert " ".join(map(str, endpoint_for(settings_of(mqtt__url=url)).brokers)) == shown


@pytest.mark.parametrize(
    "url",
    [
        *("mqtt://ana:sesame@host", "mqtt://ana:se/sa@me#sesame@host", "ana:sesame@host"),
        *("host:1883", "http://host", "mqtt://", "mqtt://host:0", "mqtt://host:sesame"),
        *("mqtt://host/?password=sesame", "mqtt://a..b", "mqtt://a b", "mqtt://[::1"),
        *("mqtt://a,", "mqtt://a,b", "mqtt://a,embedded", "embedded,mqtt://a", "ws://a/b,c"),
        *("mqtt://a,mqtt://ana:sesame@b", "mqtt://ana:1,sesame@a", "mqtts://a,mqtt://b"),
        *("ws://a/mqtt?token=sesame", "ws://a/b c", "mqtt://a/path"),
    ],
)
def test_a_bad_url_is_refused_without_being_repeated(url):
    with pytest.raises(InputError, match=r"mqtt\.url") as error:
        settings_of(mqtt__url=url)
    assert "sesame" not in str(error.value)


@pytest.mark.parametrize("prefix", ["", "a/+", "a/#", "$SYS", "a\0b", "a" * 201], ids=range(6))
def test_a_prefix_that_is_no_topic_is_refused(prefix):
    with pytest.raises(InputError, match=r"mqtt\.prefix"):
        settings_of(mqtt__prefix=prefix)


def test_the_environments_password_beats_the_files_and_neither_shows(tmp_path, monkeypatch):
    (tmp_path / "password").write_text("sesame one\n")
    settings = settings_of(mqtt__url="mqtt://ana@host", mqtt__password_file=tmp_path / "password")
    assert endpoint_for(settings).password == "sesame one"
    monkeypatch.setenv(PASSWORD_VARIABLE, "sesame two")
    endpoint = endpoint_for(settings)
    assert (endpoint.username, endpoint.password) == ("ana", "sesame two")
    assert "sesame" not in f"{endpoint} {endpoint!r} {settings!r}"
    assert endpoint_for(settings_of()).password is None


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"ca_file": "absent"}, "mqtt.ca_file: cannot read"),
        ({"ca_file": "a.key"}, "holds no certificate"),
        ({"key_file": "a.key"}, "Set mqtt.cert_file"),
        ({"cert_file": "a.crt"}, "its own private key"),
        ({"cert_file": "a.crt", "key_file": "b.key"}, "its own private key"),
        ({"cert_file": "a.crt", "key_file": "locked.key"}, "has a passphrase"),
        ({"password_file": "absent"}, "mqtt.password_file: cannot read"),
    ],
)
def test_a_bad_file_is_named_before_anything_connects(tmp_path, files, message):
    make_certificate(tmp_path, "a")
    make_certificate(tmp_path, "b")
    lock = "openssl pkey -in a.key -aes128 -passout pass:sesame -out locked.key"
    subprocess.run(lock.split(), cwd=tmp_path, check=True)
    values = {f"mqtt__{name}": tmp_path / file for name, file in files.items()}
    with pytest.raises(InputError, match=message):
        endpoint_for(settings_of(mqtt__url="mqtts://host", **values))


def test_certificates_with_a_plain_url_are_refused_rather_than_ignored():
    with pytest.raises(InputError, match="Use mqtts://"):
        endpoint_for(settings_of(mqtt__url="mqtt://host", mqtt__ca_file="ca.crt"))
