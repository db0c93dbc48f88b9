"""What every pool does, whatever it holds."""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing

import pytest

import forebay
from support.waiting import wait_until

from .subjects import PASSWORDS

SLACK = 5
RED, BLUE = {"colour": "red"}, {"colour": "blue"}


def borrow(pool, **request):
    return closing(pool.acquire(**request))


def ids_of(pool, count=1, **request):
    """Holds that many at once."""
    with ExitStack() as stack:
        return {stack.enter_context(borrow(pool, **request)).id for _ in range(count)}


def login(user):
    return {"user": user, "password": PASSWORDS[user]}


@pytest.fixture
def aside():
    with ThreadPoolExecutor(4) as threads:
        yield threads.submit


def test_prewarms(open_pool, subject):
    pool = open_pool(min_size=1, prewarm=3)
    pool.wait_ready()
    assert (pool.stats().idle, subject.alive()) == (3, 3)
    assert len(ids_of(pool, 3)) == 3
    assert (pool.stats().opened, pool.stats().borrows) == (3, 3)


def test_reuses(open_pool):
    pool = open_pool(min_size=0)
    assert len(set().union(*(ids_of(pool) for _ in range(20)))) == 1
    assert pool.stats().opened == 1


def test_grows_to_its_limit_and_then_times_out(open_pool, subject):
    pool = open_pool(min_size=0, max_size=3)
    held = [pool.acquire() for _ in range(3)]
    start = time.monotonic()
    with pytest.raises(forebay.PoolTimeout, match=r"(?s)all 3 are busy.*test_contract"):
        pool.acquire(timeout=0.05)
    assert 0.05 <= time.monotonic() - start < SLACK
    assert (subject.alive(), pool.stats().timeouts) == (3, 1)
    last = held[-1].id
    held.pop()  # dropping it returns it
    assert ids_of(pool) == {last}


def test_serves_waiters_in_order(open_pool, aside):
    def take_turn(number):
        with borrow(pool):
            served.append(number)

    pool, served, turns = open_pool(max_size=1, max_waiting=4), [], []
    with borrow(pool):
        for number in range(4):
            turns.append(aside(take_turn, number))
            wait_until(lambda: pool.stats().waiting == len(turns))
        with pytest.raises(forebay.TooManyWaiters):
            pool.acquire()
    for turn in turns:
        turn.result(SLACK)
    assert served == [0, 1, 2, 3]


def test_discards(open_pool, subject):
    pool = open_pool(max_size=1)
    borrowed = pool.acquire()
    first = borrowed.id
    borrowed.discard()
    assert ids_of(pool) != {first}
    wait_until(lambda: subject.alive() == 1)


def test_validates_before_lending(open_pool, subject):
    pool = open_pool(min_size=2, max_size=2, validate_after=0)
    before = ids_of(pool, 2)
    assert ids_of(pool, 2) == before
    subject.kill_all()
    assert not ids_of(pool, 2) & before
    assert pool.stats().lost == 2


def test_keepalive_replaces_the_dead(open_pool, subject):
    pool = open_pool(keepalive=0.05)
    pool.wait_ready()
    subject.kill_all()
    wait_until(lambda: pool.stats().opened == 2)
    assert (pool.stats().lost, pool.stats().borrows) == (1, 0)


def test_resets(open_pool, subject):
    pool = open_pool(max_size=1)
    with borrow(pool) as first:
        subject.mark(first)
        assert subject.is_marked(first)
    with borrow(pool) as second:
        assert not subject.is_marked(second)
    assert pool.stats().opened == 1


def test_replaces_the_old_but_not_while_lent(open_pool, subject):
    pool = open_pool(max_size=2, min_size=2, max_lifetime=0.2)
    with borrow(pool) as held:
        subject.mark(held)
        first = held.id
        wait_until(lambda: pool.stats().closed >= 2)
        assert (held.id, subject.is_marked(held)) == (first, True)
    assert first not in ids_of(pool, 2)


def test_reaps_the_idle_down_to_its_minimum(open_pool, subject):
    pool = open_pool(min_size=1, idle_timeout=0.1, reap_interval=0.05)
    assert len(ids_of(pool, 3)) == 3
    wait_until(lambda: (pool.stats().size, subject.alive()) == (1, 1))


def test_takes_back_the_abandoned(open_pool):
    pool = open_pool(max_size=1, abandon_timeout=0.2)
    abandoned = pool.acquire()
    first = abandoned.id
    assert ids_of(pool) != {first}
    assert (abandoned.closed, pool.stats().reclaimed) == (True, 1)


def test_labels_keep_state_for_those_who_ask(open_pool, subject):
    pool = open_pool(max_size=1)
    borrowed = pool.acquire(labels=RED)
    assert (borrowed.labels, borrowed.unmatched_labels) == ({}, RED)
    subject.mark(borrowed)
    borrowed.close(labels=RED)
    with borrow(pool, labels=RED) as again:
        assert (again.labels, again.unmatched_labels, subject.is_marked(again)) == (RED, {}, True)
    with borrow(pool, labels=BLUE) as other:
        assert (other.labels, other.unmatched_labels, subject.is_marked(other)) == ({}, BLUE, False)


def test_labels_come_and_go_one_at_a_time(open_pool, subject):
    pool = open_pool(max_size=1, closest_match=True)
    with borrow(pool) as borrowed:
        subject.mark(borrowed)
        borrowed.set_labels(RED)
    with borrow(pool, labels=RED | {"size": "big"}) as near:
        assert (near.unmatched_labels, subject.is_marked(near)) == ({"size": "big"}, True)
        near.set_labels({"colour": None})
        assert near.labels == {}
    with borrow(pool) as plain:
        assert not subject.is_marked(plain)


def test_identities_share_the_limit_and_nothing_else(open_pool, subject):
    pool = open_pool(min_size=0, max_size=1)
    for user in ("ann", "bob", "ann"):
        borrowed = pool.acquire(labels=RED, **login(user))
        assert (subject.user_of(borrowed), borrowed.labels) == (user, {})
        borrowed.close(labels=RED)
    wait_until(lambda: subject.alive() == 1)


def test_a_wrong_password_gets_nothing_and_harms_nobody(open_pool):
    pool = open_pool(min_size=0)
    before = ids_of(pool, **login("ann"))
    with pytest.raises(forebay.OperationalError, match="password") as caught:
        pool.acquire(user="ann", password="guess", timeout=60)
    assert not isinstance(caught.value, forebay.PoolTimeout)
    assert ids_of(pool, **login("ann")) == before


def test_principals_and_the_limit_for_each_identity(open_pool, subject):
    pool = open_pool(min_size=0, max_per_identity=1)
    pool.configure(principals={"boss": login("ann"), "*": login("bob")})
    with borrow(pool, principal="boss") as boss, borrow(pool, principal="guest") as guest:
        assert (subject.user_of(boss), subject.user_of(guest)) == ("ann", "bob")
        with pytest.raises(forebay.PoolTimeout, match="max_per_identity"):
            pool.acquire(principal="another guest", timeout=0)


def test_a_returned_handle_is_dead(open_pool, subject):
    pool = open_pool(max_size=1)
    stale = pool.acquire()
    stale.close()
    with borrow(pool) as current:
        for use in subject.mark, lambda it: it.id, lambda it: it.set_labels(RED):
            with pytest.raises(forebay.ProgrammingError):
                use(stale)
        stale.close()
        stale.discard()
        assert (subject.is_marked(current), current.labels) == (False, {})


def test_close_fails_waiters_and_spares_borrows(open_pool, subject, aside):
    pool = open_pool(max_size=1)
    with borrow(pool) as held:
        waiter = aside(pool.acquire)
        wait_until(lambda: pool.stats().waiting == 1)
        pool.close(timeout=0)
        assert isinstance(waiter.exception(SLACK), forebay.PoolClosed)
        subject.mark(held)
        assert subject.is_marked(held)
    with pytest.raises(forebay.PoolClosed):
        pool.acquire()
    wait_until(lambda: pool.stats().closed == 1)


def test_a_failing_create_is_tried_again_and_quoted(open_pool, subject, aside):
    with subject.outage():
        pool = open_pool(min_size=0, max_size=1)
        waiter = aside(ids_of, pool, timeout=30)
        wait_until(lambda: pool.stats().connect_failures >= 2)
        with pytest.raises(forebay.PoolTimeout, match=subject.outage_words):
            pool.acquire(timeout=0.01)
    assert len(waiter.result(30)) == 1


def test_a_hanging_create_loses_no_slot(open_pool, subject):
    subject.hang(existing_only=False)
    pool = open_pool(max_size=1, connect_timeout=0.1)
    wait_until(lambda: pool.stats().stuck >= 2)
    pool.configure(connect_timeout=10)
    subject.thaw()
    assert len(ids_of(pool)) == 1
    wait_until(lambda: (pool.stats().stuck, subject.alive()) == (0, 1))


@pytest.mark.parametrize("fault", ["failing reset", "hanging reset", "hanging check"])
def test_a_bad_callback_loses_no_slot(open_pool, subject, fault):
    pool = open_pool(max_size=1, validate_after=0, validation_timeout=0.2)
    with borrow(pool) as borrowed:
        first = borrowed.id
        if fault.endswith("reset"):
            subject.mark(borrowed)
        if fault.startswith("failing"):
            subject.kill_all()
        else:
            subject.hang(existing_only=True)
    assert ids_of(pool) != {first}
    assert pool.stats().size == 1
