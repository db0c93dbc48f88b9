"""A multi-tenant service that rides through a failover of its Patroni cluster.

Each tenant has a login and a schema of its own name. Readiness and metrics for all the workers are
at the address in forebay.toml. A real service would take the tenant from a verified credential.

gunicorn --preload --workers 4 --threads 8 --chdir examples/tenants app:app
"""

from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from flask import Flask, abort, request

import forebay

Result = TypeVar("Result")

TENANTS = {"acme", "globex"}

forebay.load(Path(__file__).with_name("forebay.toml"))
pool: forebay.Pool = forebay.get_pool("notes")
app = Flask(__name__)


def as_tenant(tenant: str, work: Callable[[forebay.Connection], Result]) -> Result:
    """Runs one transaction, again if the primary fails under it."""
    if tenant not in TENANTS:
        abort(404)
    labels = {"schema": tenant}

    def transaction(conn: forebay.Connection) -> Result:
        if conn.unmatched_labels:
            conn.execute("select set_config('search_path', quote_ident(?), false)", tenant)
            conn.set_labels(labels)
        return work(conn)

    return pool.run(transaction, principal=tenant, labels=labels)


@app.put("/<tenant>/notes/<int:key>")
def write_note(tenant: str, key: int) -> dict[str, int]:
    text = request.get_data(as_text=True)
    upsert = "insert into notes values (?, ?) on conflict (id) do update set text = excluded.text"
    while True:
        try:
            as_tenant(tenant, lambda conn: conn.execute(upsert, key, text))
            return {"id": key}
        except forebay.CommitUnknown:
            continue  # Forebay never repeats what may have committed, but an upsert can be


@app.get("/<tenant>/notes/<int:key>")
def read_note(tenant: str, key: int) -> dict[str, str]:
    query = "select text, current_user from notes where id = ?"
    row = as_tenant(tenant, lambda conn: conn.execute(query, key).fetchone()) or abort(404)
    return {"text": row[0], "owner": row[1]}
