"""What the figures were measured on, and where on it processes run."""

import contextlib
import ctypes
import os
import platform
import re
import subprocess
import time
from importlib import metadata
from pathlib import Path

import psutil

DEBIAN_PACKAGES = [
    "unixodbc",
    "odbc-postgresql",
    "odbc-mariadb",
    "libsqliteodbc",
    "libsqlite3-0",
]
PYTHON_PACKAGES = [
    line.partition("==")[0]
    for line in Path(__file__).with_name("requirements.txt").read_text().split()
]


def output_of(*command):
    return subprocess.check_output(command, text=True).strip()


def describe():
    cpu = dict(re.findall(r"(.*?):\s*(.*)", output_of("env", "LC_ALL=C", "lscpu")))
    # A virtual machine may give one name to processors of several generations.
    family = f" (family {cpu['CPU family']})" if "CPU family" in cpu else ""
    model = cpu["Model name"] + family
    memory = psutil.virtual_memory().total / 2**30
    debian = output_of("dpkg-query", "-Wf", "${Package} ${Version}\n", *DEBIAN_PACKAGES)
    python = [f"{name} {metadata.version(name)}" for name in PYTHON_PACKAGES]
    return {
        "Machine": f"{model}, {len(os.sched_getaffinity(0))} cores, {memory:.0f} GiB",
        "System": platform.freedesktop_os_release()["PRETTY_NAME"],
        "Drivers": ", ".join(debian.splitlines()),
        "Python": ", ".join([platform.python_version(), *python]),
    }


def cpu_seconds(pid):
    """From the process's CPU clock, as the times in /proc move only in steps of 10 ms."""
    clock = ctypes.c_int()
    if error := ctypes.CDLL(None).clock_getcpuclockid(pid, ctypes.byref(clock)):
        raise OSError(error, os.strerror(error))
    return time.clock_gettime(clock.value)


def private_bytes(pid):
    return psutil.Process(pid).memory_full_info().uss


def place(pid, cores):
    for thread in Path(f"/proc/{pid}/task").glob("*"):
        with contextlib.suppress(ProcessLookupError):
            os.sched_setaffinity(int(thread.name), cores)


def place_everything(cores):
    us = psutil.Process()
    for process in [us, *us.children(recursive=True)]:
        place(process.pid, cores)


@contextlib.contextmanager
def one_core(apart=()):
    """Keeps this process, its servers and its programs on one core, and those `apart` on another.

    Left alone, the scheduler puts a client and its server together for a while and then apart, and
    waking an idle core costs more than the query. Together, a request takes the sum of all the work
    that it causes, background threads included.
    """
    cores = os.sched_getaffinity(0)
    place_everything({max(cores)})
    for program in apart:
        place(program.pid, {min(cores)})
    try:
        yield
    finally:
        place_everything(cores)
