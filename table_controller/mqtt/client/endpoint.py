"""Where a broker is and how to log in to it. The password never shows in a message."""

import os
import ssl
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn, TypedDict

from table_controller.errors import InputError
from table_controller.mqtt.secret_files import read_secret
from table_controller.settings.broker_url import EMBEDDED, parse_broker_url

if TYPE_CHECKING:
    from table_controller.settings.model import Settings

PASSWORD_VARIABLE = "TABLE_CONTROLLER_MQTT_PASSWORD"

File = str | os.PathLike[str]


class Login(TypedDict, total=False):
    username: str | None
    password: str | None
    ca_file: File | None
    cert_file: File | None
    key_file: File | None


@dataclass(frozen=True)
class Endpoint:
    host: str
    port: int
    tls: ssl.SSLContext | None = None
    username: str | None = None
    password: str | None = field(default=None, repr=False)
    keepalive_seconds: int = 5

    def __str__(self) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        return f"{'mqtts' if self.tls else 'mqtt'}://{host}:{self.port}"


def endpoint_for(settings: "Settings", url: str | None = None) -> Endpoint:
    mqtt = settings.mqtt
    return make_endpoint(url or mqtt.url, login_of(settings), mqtt.keepalive_seconds)


def login_of(settings: "Settings") -> Login:
    mqtt = settings.mqtt
    password = os.environ.get(PASSWORD_VARIABLE) or None
    if mqtt.url == EMBEDDED and not mqtt.username:
        password = None  # meant for another broker
    elif password is None and mqtt.password_file:
        password = read_secret(mqtt.password_file, "mqtt.password_file")
    return Login(
        username=mqtt.username,
        password=password,
        ca_file=mqtt.ca_file,
        cert_file=mqtt.cert_file,
        key_file=mqtt.key_file,
    )


def make_endpoint(url: str, login: Login, keepalive_seconds: int = 5) -> Endpoint:
    try:
        host, port, tls, url_username = parse_broker_url(url)
    except ValueError as error:
        raise InputError(f"mqtt.url: {error}") from None
    username, password = login.get("username") or url_username, login.get("password")
    if password and not username:
        raise InputError("there is a password for the broker, but no user name. Set mqtt.username")
    if not tls and (login.get("ca_file") or login.get("cert_file") or login.get("key_file")):
        raise InputError("certificates are set, but the broker's URL has no TLS. Use mqtts://")
    context = _tls_context(login) if tls else None
    return Endpoint(host, port, context, username, password, keepalive_seconds)


def _tls_context(login: Login) -> ssl.SSLContext:
    ca_file, cert_file = login.get("ca_file"), login.get("cert_file")
    key_file = login.get("key_file")
    for name, file in (("ca_file", ca_file), ("cert_file", cert_file), ("key_file", key_file)):
        try:
            if file:
                Path(file).open("rb").close()
        except OSError as error:
            raise InputError(f"mqtt.{name}: cannot read {file}: {error.strerror}") from None
    if key_file and not cert_file:
        raise InputError("mqtt.key_file is set without its certificate. Set mqtt.cert_file")

    def no_passphrase() -> NoReturn:  # OpenSSL would wait for one at the terminal
        raise InputError(f"{key_file or cert_file} has a passphrase. Remove it: openssl pkey")

    try:
        context = ssl.create_default_context(cafile=ca_file and os.fspath(ca_file))
    except ssl.SSLError:
        raise InputError(f"mqtt.ca_file: {ca_file} holds no certificate in PEM form") from None
    try:
        if cert_file:
            context.load_cert_chain(cert_file, key_file, no_passphrase)
    except ssl.SSLError:
        raise InputError(
            f"mqtt.cert_file: {cert_file} and mqtt.key_file must hold a certificate "
            "and its own private key, in PEM form"
        ) from None
    return context
