# Installs what a ./dev command needs on Debian 12, and nothing that is already there.

as_root() {
  if ((EUID == 0)); then "$@"; else sudo --preserve-env=http_proxy,https_proxy "$@"; fi
}

# Two commands may run at once, and neither apt nor pip allows for that.
in_turn() {
  mkdir -p build
  (
    flock 9
    "$@"
  ) 9>build/install.lock
}

need_debian() { in_turn install_debian "$@"; }

install_debian() {
  local package missing=() policy=/usr/sbin/policy-rc.d
  if ! command -v dpkg-query >/dev/null; then
    echo "dev: this is not Debian; install the equivalents of: $*" >&2
    return
  fi
  for package; do
    [[ $(dpkg-query -Wf '${db:Status-Status}\n' "$package" 2>/dev/null) == installed* ]] ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  step "Installing ${missing[*]}"
  (
    # While this file exits with 101, a package starts no service.
    if [[ ! -e $policy ]]; then
      trap 'as_root rm -f "$policy"' EXIT
      printf '#!/bin/sh\nexit 101\n' | as_root install -m 755 /dev/stdin "$policy"
    fi
    as_root apt-get -qq update
    as_root env DEBIAN_FRONTEND=noninteractive \
      apt-get -qq install --no-install-recommends "${missing[@]}"
  )
}

# Takes pip's arguments, and puts build/venv first on the PATH.
need_python() {
  need_debian python3-venv
  PATH=$PWD/build/venv/bin:$PATH
  in_turn install_python "$@"
}

install_python() {
  [[ -x build/venv/bin/pip ]] || /usr/bin/python3 -m venv build/venv
  pip install --quiet --disable-pip-version-check --constraint tools/constraints.txt "$@"
}

# Enough to build the library and the Python module, and to run them on SQLite.
need_toolchain() {
  need_debian g++ cmake ninja-build ccache pkgconf python3-dev \
    libcpp-httplib-dev libssl-dev nlohmann-json3-dev \
    libfmt-dev libtomlplusplus-dev unixodbc-dev libsqlite3-dev libsqliteodbc
  need_python build pybind11 scikit-build-core
  export CMAKE_GENERATOR=Ninja
  # The compiler cache goes by the name, and Python's builds would use another for the same compiler.
  export CC=${CC:-cc} CXX=${CXX:-c++}
  export CMAKE_BUILD_PARALLEL_LEVEL=${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}
  export CMAKE_C_COMPILER_LAUNCHER=$PWD/tools/cached-compile
  export CMAKE_CXX_COMPILER_LAUNCHER=$CMAKE_C_COMPILER_LAUNCHER
  export SKBUILD_BUILD_DIR=build/wheel
  # An isolated build's own pybind11 has a new path each time, and would miss the compiler cache.
  pybind11_dir=$(python -m pybind11 --cmakedir)
  export SKBUILD_CMAKE_DEFINE=pybind11_DIR=$pybind11_dir
}

need_servers() {
  need_debian postgresql mariadb-server odbc-postgresql odbc-mariadb
}

need_clusters() {
  need_servers
  need_debian galera-4 etcd-server python3-etcd patroni pgbouncer openssl libnss-wrapper
}
