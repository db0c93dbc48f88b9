"""The three ways to use an installed library from C. Each gives its program's output."""

import shlex

from .commands import run


def with_pkg_config(prefix, library, consumer):
    search = {"PKG_CONFIG_LIBDIR": library.parent / "pkgconfig"}
    flags = shlex.split(run("pkg-config", "--cflags", "--libs", "forebay", cwd=consumer, **search))
    strict = ["-std=c99", "-pedantic", "-Wall", "-Wextra", "-Werror"]
    run("cc", *strict, "consumer.c", *flags, "-o", "consumer", cwd=consumer)
    return run("./consumer", cwd=consumer, LD_LIBRARY_PATH=library.parent)


def with_find_package(prefix, library, consumer):
    run("cmake", "-B", "build/consumer", f"-DCMAKE_PREFIX_PATH={prefix}", cwd=consumer)
    run("cmake", "--build", "build/consumer", cwd=consumer)
    return run("build/consumer/consumer", cwd=consumer)


def with_dlopen(prefix, library, consumer):
    run("cc", "-I", prefix / "include", "loader.c", "-ldl", "-o", "loader", cwd=consumer)
    return run("./loader", cwd=consumer, LD_LIBRARY_PATH=library.parent)


WAYS = [with_pkg_config, with_find_package, with_dlopen]
