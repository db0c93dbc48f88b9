import argparse
import subprocess
import sys
from pathlib import Path

from support.drivers import quiet_drivers
from support.servers import MariaDB, PostgreSQL
from support.urls import url_of

SERVERS = {kind.name: kind for kind in (PostgreSQL, MariaDB)}


def run_suite(server, arguments):
    server.sql("create schema test_schema; create schema test_schema_2")
    url = url_of(server).render_as_string(hide_password=False)
    command = [sys.executable, "-m", "pytest", "--quiet", f"--dburi={url}", *arguments]
    return subprocess.run(command, cwd=Path(__file__).parent, check=False).returncode


def main():
    parser = argparse.ArgumentParser(prog="./dev dialects", epilog="Other arguments go to pytest.")
    parser.add_argument("--only", choices=SERVERS, help="run on one server")
    known, for_pytest = parser.parse_known_args()
    failed = False
    for name in [known.only] if known.only else SERVERS:
        print(f"-- {name}", flush=True)
        with quiet_drivers(), SERVERS[name]() as server:
            failed |= run_suite(server, for_pytest) != 0
    return int(failed)


sys.exit(main())
