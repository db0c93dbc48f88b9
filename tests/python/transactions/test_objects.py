import contextlib

import pytest

import forebay

from .helpers import UNMOVED, move, outcomes


class Ledger:
    """A store with two-phase commit, whose sessions are lists of entries."""

    def __init__(self):
        self.entries, self.prepared, self.failing = [], {}, set()

    def open(self, **options):
        callbacks = {name: getattr(self, name) for name in ("commit", "rollback", "prepare")}
        return forebay.ObjectPool(list, recover=lambda _: self.prepared, **callbacks | options)

    def _may_fail(self, step):
        if step in self.failing:
            raise OSError(f"no {step} today")

    def prepare(self, session, xid):
        self._may_fail("prepare")
        self.prepared[xid] = session.copy()
        session.clear()

    def commit(self, session, xid):
        self._may_fail("commit")
        self.entries += session if xid is None else self.prepared.pop(xid)
        session.clear()

    def rollback(self, session, xid):
        session.clear()
        self.prepared.pop(xid, None)


def enter(pool, entry):
    with pool.acquire() as session:
        session.append(entry)


def test_local_callbacks():
    ledger, begun = Ledger(), []
    with ledger.open(begin=lambda _, xid: begun.append(xid), max_size=1) as pool:
        with pytest.raises(forebay.TransactionRolledBack), forebay.transaction():
            enter(pool, 1)
            with contextlib.suppress(KeyError), pool.acquire():
                raise KeyError
        with forebay.transaction():
            enter(pool, 2)
            enter(pool, 3)
        ledger.failing = {"commit"}
        with pytest.raises(forebay.CommitUnknown, match="no commit today"), forebay.transaction():
            enter(pool, 4)
        assert (ledger.entries, begun, pool.stats().opened) == ([2, 3], [None] * 3, 1)


def test_an_object_that_its_borrower_still_holds_is_not_lent_again():
    with Ledger().open(max_size=1) as pool:
        with forebay.transaction():
            lease = pool.acquire()
            held = lease.object
        with pool.acquire() as session:
            assert session is not held


@pytest.mark.parametrize("store", ["the ledger", None])
def test_two_phase_callbacks(bank, xa_pools, log, store):
    ledger = Ledger()
    with ledger.open(transactions="xa", store=store) as pool:
        ledger.failing = {"prepare"}
        with pytest.raises(forebay.TransactionRolledBack, match="today"), forebay.transaction():
            move(xa_pools)
            enter(pool, 1)
        assert (bank.balances(), bank.prepared_counts()) == (UNMOVED, (0, 0))

        ledger.failing = {"commit"}
        with forebay.transaction():
            move(xa_pools)
            enter(pool, 2)
        assert "no commit today" in forebay.recover().in_doubt[0].reason
        ledger.failing = set()
        assert forebay.recover() == forebay.Recovery(1, 0, ())
        assert (ledger.entries, outcomes(log)) == ([2], [] if store else ["commit"])


def test_a_pool_without_callbacks_stays_outside(local):
    with forebay.ObjectPool(list) as pool, forebay.transaction(), local.acquire():
        enter(pool, 1)
        assert pool.stats().in_use == 0
        pool.configure(transactions="local")
        with (
            forebay.transaction("requires_new"),
            pytest.raises(forebay.NotSupportedError, match="`commit` and `rollback`"),
        ):
            pool.acquire()


def test_half_a_set_of_callbacks_is_refused():
    with pytest.raises(forebay.ProgrammingError, match="both `commit` and `rollback`"):
        forebay.ObjectPool(list, commit=print)
