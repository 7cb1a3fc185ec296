import json
import os
import re
import signal
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from click.testing import CliRunner
from fastapi.testclient import TestClient

from hetero_sentiment.service import guard
from hetero_sentiment.service.app import make_app
from hsent_cli.hsent import main

TEXT = "The battery is great, but the screen is awful."
REVIEW = {"text": TEXT, "user": "demo-user-001", "product": "demo-laptop-02", "date": "2022-03-01"}


@pytest.fixture(scope="module")
def client(model):
    return TestClient(
        make_app(model, token="secret", device="cpu"), headers={"Authorization": "Bearer secret"}
    )


def test_predictions_and_explanations_are_the_models(client, model):
    found = client.post("/v1/predict", json={"reviews": [REVIEW, {"text": ""}]}).json()["predictions"]
    expected = model.predict([REVIEW, {"text": ""}])
    assert [row["expected"] for row in found] == expected["expected"].tolist()
    assert found[0]["probabilities"] == {str(n): expected[f"p_{n}"][0] for n in range(1, 6)}
    assert client.post("/v1/explain", json=REVIEW).json() == model.explain(**REVIEW)
    assert client.post("/v1/predict", json={"reviews": []}).json() == {"predictions": []}


@pytest.mark.parametrize(
    "cells", [{"user": "Amazon Customer"}, {"date": "2021-02-03"}, {"text": " Cafe\u0301 screen.\r\nPoor. "}]
)
def test_a_served_review_is_read_as_a_tables_row(client, model, cells):
    (found,) = client.post("/v1/predict", json={"reviews": [REVIEW | cells]}).json()["predictions"]
    assert found["expected"] == model.predict([REVIEW | cells])["expected"][0]
    assert found["expected"] != model.predict([REVIEW])["expected"][0]


def test_opinions_and_keyphrases_are_the_same_from_many_clients(client):
    def ask(number):
        body = {"texts": [f"{TEXT} I have had it for {number} days.", ""]}
        return [
            client.post(f"/v1/{route}", json=body).json()["results"] for route in ("opinions", "keyphrases")
        ]

    with ThreadPoolExecutor(4) as pool:
        answers = list(pool.map(ask, range(8)))
    assert answers == list(map(ask, range(8)))
    (said, _), (phrases, _) = answers[0]
    assert {(m["term"], m["polarity"]) for m in said["mentions"]} >= {
        ("battery", "positive"),
        ("screen", "negative"),
    }
    assert "battery" in [phrase["text"] for phrase in phrases["keyphrases"]]


@pytest.mark.parametrize(
    ("route", "content", "status", "message"),
    [
        ("predict", '{"reviews": [{"text": 5}]}', 422, "reviews.0.text"),
        ("predict", '{"reviews": [{"text": "a", "date": "01/02/2024"}]}', 422, "reviews.0.date"),
        ("keyphrases", '{"texts": ["a"], "ranker": "ranker.json"}', 422, "ranker"),
        ("opinions", '{"texts": ', 422, "JSON"),
        ("opinions", json.dumps({"texts": [""] * 257}), 413, "at most 256"),
        ("opinions", " " * (2**20 + 1), 413, "1,048,576 bytes"),
        ("opinions", [b" " * 2**19] * 3, 413, "1,048,576 bytes"),
    ],
    ids=range(7),
)
def test_a_bad_request_is_told_why(client, route, content, status, message):
    content = iter(content) if isinstance(content, list) else content
    answer = client.post(f"/v1/{route}", content=content, headers={"Content-Type": "application/json"})
    assert answer.status_code == status and message in answer.text


def test_the_token_guards_all_but_health_and_overload_is_refused(client, monkeypatch):
    wrong = {"Authorization": "Bearer guess"}
    assert client.post("/v1/opinions", json={"texts": []}, headers=wrong).status_code == 401
    monkeypatch.setattr(guard, "MAX_IN_HAND", 0)
    assert client.post("/v1/opinions", json={"texts": []}).status_code == 503
    assert client.get("/health", headers=wrong).json()["status"] == "ok"


def test_the_command_listens_on_loopback_and_finishes_a_request_after_sigterm():
    command = [sys.executable, "-m", "hsent_cli", "serve", "--port", "0", "--device", "cpu"]
    plain = {name: value for name, value in os.environ.items() if name != "HSENT_TOKEN"} | {
        "WEB_CONCURRENCY": "2"
    }
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, env=plain
    ) as server:
        try:
            port = next(
                found[1] for line in server.stdout if (found := re.search(r"127\.0\.0\.1:(\d+)", line))
            )
            body = json.dumps({"reviews": [REVIEW]})
            head = f"POST /v1/predict HTTP/1.1\r\nHost: localhost\r\nContent-Length: {len(body)}\r\n"
            stalled = [
                socket.create_connection(("127.0.0.1", int(port))) for _ in range(guard.MAX_IN_HAND + 1)
            ]
            for upload in stalled:
                upload.sendall(f"{head}\r\n".encode())
            with socket.create_connection(("127.0.0.1", int(port)), timeout=60) as connection:
                connection.sendall(
                    f"{head}Content-Type: application/json\r\nExpect: 100-continue\r\n\r\n".encode()
                )
                assert b"100 Continue" in connection.recv(1000)
                server.send_signal(signal.SIGTERM)
                next(line for line in server.stdout if "Shutting down" in line)
                connection.sendall(body.encode())
                answer = connection.makefile().read()
            assert answer.startswith("HTTP/1.1 404") and "hsent serve MODEL" in answer
            assert "battery" not in server.stdout.read() and server.wait(60) is not None
        finally:
            server.kill()


def test_a_compact_date_and_half_an_emoji_are_read(client):
    def expected(**cells):
        body = json.dumps({"reviews": [REVIEW | cells]})
        answer = client.post("/v1/predict", content=body, headers={"Content-Type": "application/json"})
        return answer.json()["predictions"][0]["expected"]

    assert expected(date="20220301") == expected() != expected(date="1970-08-23")
    assert expected(text=TEXT + "\ud83d") == expected(text=TEXT + "?")


def test_on_loopback_only_this_machines_name_is_served_and_elsewhere_a_token_is_needed(monkeypatch):
    local = TestClient(make_app(None, local=True, device="cpu"))
    hosts = {"localhost:8000": 200, "127.0.0.1": 200, "[::1]:80": 200, "shop.example": 400}
    assert {host: local.get("/health", headers={"Host": host}).status_code for host in hosts} == hosts
    monkeypatch.delenv("HSENT_TOKEN", raising=False)
    refused = CliRunner().invoke(main, "serve --host 0.0.0.0")
    assert refused.exit_code == 2 and "--no-auth" in refused.stderr


def test_the_docs_need_no_network_and_show_the_answers(client):
    page = client.get("/docs").text
    assert not re.search(r"(src|href)=.https?:", page) and "token" in page.lower() and "probabilities" in page
    answer = client.get("/openapi.json").json()["components"]["schemas"]["Mention"]
    assert {"clause_start", "intent"} <= set(answer["properties"])
