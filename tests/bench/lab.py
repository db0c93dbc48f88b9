"""What scenarios share: the databases, the programs and the length of a run."""

import contextlib
import functools
import os
import shutil
import sys
import tempfile
from pathlib import Path

from support.drivers import quiet_drivers
from support.server import DATABASE, PASSWORD, USER
from support.servers import MariaDB, PostgreSQL
from support.sqlite import SQLite

from . import builds, machine, measure, workload
from .program import Program

# What Forebay gives each driver where it bears on speed. The bare driver gets the same.
DRIVER_KEYWORDS = {"postgresql": ";Protocol=7.4-0", "mariadb": ";CHARSET=utf8mb4", "sqlite": ""}


def jdbc_url(hosts, kind="postgresql"):
    return f"jdbc:{kind}://{hosts}/{DATABASE}?user={USER}&password={PASSWORD}"


class Lab(contextlib.ExitStack):
    """Starts or builds each thing at its first use."""

    def __init__(self, quick, large):
        super().__init__()
        self.quick = quick
        self.large = large
        self.versions = {}
        self._databases = {}
        self.enter_context(quiet_drivers())

    def choose(self, full, quick):
        return quick if self.quick else full

    def database(self, name):
        if name not in self._databases:
            self._databases[name] = self._start(name)
            workload.fill(self._databases[name])
        return self._databases[name]

    def databases(self):
        return {title: self.database(name) for name, title in workload.TITLES.items()}

    def _start(self, name):
        if name == "sqlite":
            return SQLite(Path(self.enter_context(tempfile.TemporaryDirectory()), "bench.db"))
        server = self.enter_context({"postgresql": PostgreSQL, "mariadb": MariaDB}[name]())
        version = "show server_version" if name == "postgresql" else "select version()"
        self.versions[workload.TITLES[name]] = server.sql(version)[0][0]
        return server

    @functools.cached_property
    def _java_command(self):
        command, self.versions["Java"] = builds.java()
        return command

    @functools.cached_property
    def _turbodbc_command(self):
        command, self.versions["turbodbc"] = builds.turbodbc()
        if command is None:
            print(f"turbodbc is {self.versions['turbodbc']}.\n", flush=True)
        return command

    def turbodbc(self, database, query):
        """As a context, gives None if it could not be installed, or cannot read the database."""
        # On MariaDB's driver its fetch never sees the end of the rows.
        if database.name == "mariadb" or self._turbodbc_command is None:
            return contextlib.nullcontext()
        return Program(*self._turbodbc_command, database.connection_string(), *query)

    def native(self, name, *arguments):
        return Program(builds.NATIVE / f"bench_{name}", *arguments)

    def query_from_c(self, connection_string, query, ending):
        return self.native("query", connection_string, ending, *query)

    def query_on_bare_driver(self, database, query, ending, proxy=None):
        connection_string = (proxy or database).connection_string() + DRIVER_KEYWORDS[database.name]
        return self.native("bare", connection_string, ending, *query)

    def java(self, main_class, server, *arguments, proxy=None):
        return self.java_on(f"{server.host}:{(proxy or server).port}", main_class, *arguments)

    def java_on(self, hosts, main_class, *arguments, parameters=""):
        return self.java_program(main_class)(jdbc_url(hosts) + parameters, *arguments)

    def java_program(self, main_class):
        return functools.partial(Program, *self._java_command, f"bench.{main_class}")

    def ruby_program(self, name):
        self.versions["Ruby"] = builds.ruby_versions()
        script = builds.SOURCE / "ruby" / f"{name}.rb"
        return functools.partial(Program, *builds.WITH_BINDINGS, "ruby", script)

    def python(self, module, *arguments, manager_pools=False):
        """Runs a module of this package. `manager_pools` switches on unixODBC's own pooling."""
        settings = ["env", f"ODBCSYSINI={self._pooling_settings}"] if manager_pools else []
        return Program(*settings, sys.executable, "-m", f"{__package__}.{module}", *arguments)

    @functools.cached_property
    def _pooling_settings(self):
        folder = self.enter_context(tempfile.TemporaryDirectory())
        with quiet_drivers(pooling=True):
            return shutil.copytree(os.environ["ODBCSYSINI"], folder, dirs_exist_ok=True)

    def time_on_one_core(self, loops, apart=()):
        """The median seconds of an operation, for each of the named single-threaded loops."""
        rounds, seconds = self.choose(full=(25, 0.025), quick=(7, 0.01))
        with machine.one_core(apart):
            return measure.seconds_each(loops, rounds, seconds, warm_up=4 * seconds)
