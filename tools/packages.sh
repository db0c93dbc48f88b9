# Builds the packages into build/packages. Once the tools are installed, nothing here uses the network.

packages=$PWD/build/packages

need_packagers() {
  need_debian debhelper dh-python dpkg-dev fakeroot lintian pybind11-dev rpm cpio
  need_bindings
  need_python auditwheel patchelf
}

# From the source archive, in build/dist, of which all the others are made too.
package_python() {
  step "Source archive and wheel"
  cp build/dist/*.tar.gz "$packages"
  # It gains cpp-httplib, which few systems have. unixODBC is loaded at run time, and OpenSSL is left
  # to the system, which keeps it patched.
  auditwheel repair --exclude libssl.so.3 --exclude libcrypto.so.3 --wheel-dir "$packages" \
    build/dist/*.whl
}

package_debian() {
  step "Debian packages"
  local work=$PWD/build/debian archive=("$packages"/*.tar.gz)
  rm -rf "$work" && mkdir -p "$work/source"
  tar -xf "${archive[0]}" -C "$work/source" --strip-components=1
  cp -r "$work/source/packaging/debian" "$work/source"
  (cd "$work/source" && as_a_distribution dpkg-buildpackage --build=binary --no-sign)
  lintian --fail-on error,warning "$work"/*.changes
  cp "$work"/*.deb "$packages"
}

package_rpm() {
  step "RPM packages"
  local work=$PWD/build/rpm
  rm -rf "$work" && mkdir -p "$work"
  # Debian's packages stand in for the spec's BuildRequires. Debian's rpm has no flags of its own
  # worth keeping.
  as_a_distribution rpmbuild -bb --quiet --nodeps --define "_topdir $work" \
    --define "_sourcedir $packages" --define "optflags -O3 -DNDEBUG" packaging/rpm/forebay.spec
  cp "$work"/RPMS/*/*.rpm "$packages"
}

# Both load the system's libforebay, so they are built against the one that Debian's packages have.
package_bindings() {
  step "Jar and gem"
  build_jar build/debian/source/build/package "$packages"
  build_gem "$packages"
}

# With the system's tools alone, not those of build/venv.
as_a_distribution() {
  env -u PYTHONPATH -u CMAKE_GENERATOR PATH=/usr/bin:/bin "$@"
}

# record_abi LIBRARY writes the baseline for abidiff, and adds new functions to Debian's symbols.
record_abi() {
  local symbols=packaging/debian/libforebay1.symbols version
  version=$(dpkg-parsechangelog -l packaging/debian/changelog -S Version)
  abidw --exported-interfaces-only --headers-dir capi/include --drop-private-types \
    --no-architecture --no-corpus-path --no-comp-dir-path --no-elf-needed --no-show-locs \
    --short-locs --out-file packaging/libforebay.abi "$1"
  DEB_HOST_ARCH=$(dpkg --print-architecture) \
    dpkg-gensymbols -q -c1 -plibforebay1 -v"$version" -Pbuild -e"$1" -O"$symbols"
}
