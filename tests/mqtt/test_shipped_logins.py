"""The RabbitMQ logins that we ship have the rights of the Mosquitto ACL."""

import json
import re
from itertools import product

from paho.mqtt.client import topic_matches_sub

from table_controller.mqtt.topics import Topics
from tests.support.studio_broker import DEPLOY


def test_each_login_may_do_the_same_at_both_brokers():
    _, *blocks = (DEPLOY / "mosquitto.acl").read_text().split("\nuser ")
    acl = {block.split()[0]: re.findall(r"^topic (\w+) (.+)", block, re.M) for block in blocks}
    logins = json.loads((DEPLOY / "rabbitmq-logins.json").read_text())["topic_permissions"]
    assert [login["user"] for login in logins] == list(acl)
    levels = ("studio/v1", "replay/v1"), ("table-1", "table-2"), (*Topics._fields, "picture")
    for login, right, topic in product(logins, ("read", "write"), map("/".join, product(*levels))):
        rules = acl[login["user"]]
        allowed = any(right in rights and topic_matches_sub(sub, topic) for rights, sub in rules)
        assert bool(re.match(login[right], topic.replace("/", "."))) == allowed, (login, topic)
