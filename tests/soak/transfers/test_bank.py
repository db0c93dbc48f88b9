import pytest

from soak.ledger import Outcome
from soak.transfers.bank import discrepancies, open_accounts
from support.sqlite import SQLite


@pytest.mark.parametrize(
    ("halves", "findings"),
    [
        ([0, 1], []),
        ([1], ["total changed", "transaction half committed"]),
        ([], ["acknowledged commit lost"]),
    ],
)
def test_the_audit_compares_both_databases(tmp_path, halves, findings):
    databases = [SQLite(tmp_path / name) for name in ("from.db", "to.db")]
    for database in databases:
        open_accounts(database)
    for half in halves:
        databases[half].sql(
            f"update accounts set balance = balance + {(-5, 5)[half]} where id = 3;"
            f"insert into ledger values (7, 0, {half})"
        )
    assert [kind for kind, _ in discrepancies(databases, {7: [Outcome.COMMITTED]})] == findings
