"""Three kinds of pool, each with the same ways to look at its resources and to make them fail."""

import contextlib
import ctypes
import itertools
import threading
from dataclasses import dataclass, field

import forebay
from support import abi

PASSWORDS = {"ann": "apple", "bob": "berry"}


class Odbc:
    """PostgreSQL, behind a proxy."""

    outage_words = "server closed the connection|Connection refused"

    def __init__(self, server, door):
        self.server, self.door = server, door
        for user, password in PASSWORDS.items():
            server.sql(f"create role {user} login password '{password}'")

    def finish(self):
        self.server.sql(f"drop role {', '.join(PASSWORDS)}")

    def open(self, **options):
        return forebay.Pool(self.door.connection_string(), **options)

    def alive(self):
        return self.door.open_connections

    def _ask(self, conn, sql):
        (value,) = conn.execute(sql).fetchone()
        conn.commit()
        return value

    def user_of(self, conn):
        return self._ask(conn, "select current_user")

    def mark(self, conn):
        self._ask(conn, "select set_config('application_name', 'marked', false)")

    def is_marked(self, conn):
        return self._ask(conn, "show application_name") == "marked"

    def kill_all(self):
        self.door.cut()

    @contextlib.contextmanager
    def outage(self):
        self.server.stop()
        try:
            yield
        finally:
            self.server.start()

    def hang(self, existing_only):
        self.door.freeze(existing_only=existing_only)

    def thaw(self):
        self.door.thaw()


@dataclass
class Thing:
    user: str | None
    marked: bool = False
    dead: bool = False
    awake: threading.Event = field(default_factory=threading.Event)


class Things:
    """Makes things as a server makes sessions, for the two kinds of adapter."""

    outage_words = "the shop is shut"

    def __init__(self):
        self.things = {}
        self.numbers = itertools.count(1)
        self.down = False
        self.awake = threading.Event()
        self.awake.set()

    def finish(self):
        pass

    def create(self, user, password):
        self.awake.wait()
        if self.down:
            raise ConnectionRefusedError(self.outage_words)
        if password != PASSWORDS.get(user):
            raise ValueError("wrong password")
        number, thing = next(self.numbers), Thing(user)
        thing.awake.set()
        self.things[number] = thing
        return number

    def validate(self, number):
        self.things[number].awake.wait()
        return not self.things[number].dead

    def reset(self, number):
        self.things[number].marked = False
        return self.validate(number)

    def destroy(self, number):
        self.things[number].awake.wait()
        del self.things[number]

    def alive(self):
        return len(self.things)

    def user_of(self, lease):
        return self.things[lease.object].user

    def mark(self, lease):
        self.things[lease.object].marked = True

    def is_marked(self, lease):
        return self.things[lease.object].marked

    def kill_all(self):
        for thing in list(self.things.values()):
            thing.dead = True

    @contextlib.contextmanager
    def outage(self):
        self.down = True
        yield
        self.down = False

    def _sleepers(self, existing_only):
        return [each.awake for each in [*self.things.values(), *([] if existing_only else [self])]]

    def hang(self, existing_only):
        for awake in self._sleepers(existing_only):
            awake.clear()

    def thaw(self):
        for awake in self._sleepers(existing_only=False):
            awake.set()


class PythonObjects(Things):
    def open(self, **options):
        return forebay.ObjectPool(
            lambda request: self.create(request.user, request.password),
            validate=self.validate,
            reset=self.reset,
            destroy=self.destroy,
            **options,
        )


class CCallbacks(Things):
    """Opened through forebay_pool_open_adapter, and then found by name."""

    tables = []  # noqa: RUF012 - a thread may be on its way out of any of their functions

    def __init__(self):
        super().__init__()
        self.released = threading.Event()

    def finish(self):
        # A ctypes callback would crash an interpreter that is ending.
        assert self.released.wait(10)

    def _create(self, _context, request, resource, error):
        login = request.contents.user, request.contents.password
        try:
            resource[0] = self.create(*(text and text.decode() for text in login))
        except (OSError, ValueError) as failure:
            status = abi.CONNECT_FAILED if isinstance(failure, OSError) else abi.LOGIN_REFUSED
            return abi.library.forebay_fail(abi.Pointer(error), status, str(failure).encode())
        return 0

    def open(self, **options):
        functions = {
            "destructor": lambda _: self.released.set(),
            "create": self._create,
            "validate": lambda _, number, _error: (
                0 if self.validate(number) else abi.DATABASE_ERROR
            ),
            "reset": lambda _, number, _error: 0 if self.reset(number) else abi.DATABASE_ERROR,
            "destroy": lambda _, number: self.destroy(number),
        }
        table, kinds = abi.Adapter(ctypes.sizeof(abi.Adapter)), dict(abi.Adapter._fields_)
        for name, function in functions.items():
            setattr(table, name, kinds[name](function))
        self.tables.append(table)
        abi.handle_from("pool_open_adapter", ctypes.byref(table), *abi.options(name="c", **options))
        return forebay.get_pool("c")
