import runpy
from pathlib import Path

from fastapi.testclient import TestClient

EXAMPLE = Path(__file__).parents[3] / "examples" / "fastapi_notes.py"


def test_the_example(database, monkeypatch):
    monkeypatch.setenv("NOTES_DATABASE", database.connection_string())
    with TestClient(runpy.run_path(EXAMPLE)["app"]) as client:
        note = {"id": 7, "text": "Grüße"}
        assert client.post("/notes", json=note).status_code == 201
        assert database.sql("select id from notes") == [("7",)]
        assert client.post("/notes", json=note).status_code == 409
        assert client.get("/notes/7").json() == note
        assert client.get("/notes/8").status_code == 404
        pool = client.app_state["pool"]
        pool.configure(timeout=0)
        pool.suspend()
        assert client.get("/notes/7").status_code == 503
    assert pool.stats().size == 0
