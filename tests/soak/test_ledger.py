import pytest

from soak.ledger import CONTENTS, SCHEMA, Outcome, audit


@pytest.mark.parametrize(
    ("outcome", "halves", "findings"),
    [
        (Outcome.COMMITTED, [0, 1], []),
        (Outcome.COMMITTED, [], ["acknowledged commit lost"]),
        (Outcome.COMMITTED, [0, 0, 1], ["statement run twice"]),
        (Outcome.UNKNOWN, [0, 1], []),
        (Outcome.UNKNOWN, [], []),
        (Outcome.UNKNOWN, [1], ["transaction half committed"]),
        (Outcome.NOT_COMMITTED, [], []),
        (Outcome.NOT_COMMITTED, [0, 1], ["uncommitted write kept"]),
    ],
)
def test_the_audit_finds_each_kind_of_discrepancy(sqlite, outcome, halves, findings):
    sqlite.sql(SCHEMA + "".join(f"insert into ledger values (7, 0, {half});" for half in halves))
    assert [kind for kind, _ in audit({7: [outcome]}, sqlite.sql(CONTENTS))] == findings
