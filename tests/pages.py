"""The explorer's pages as text, without a browser."""

import html
import re

from fastapi.testclient import TestClient

from trustprop.web.app import create_app


def client_for(source, **options):
    return TestClient(create_app(source, **options), base_url="http://localhost")


def words(response):
    return re.sub(r"\s+", " ", html.unescape(re.sub("<[^>]+>", " ", response.text)))
