# Builds the Java and Ruby bindings. Source it after install.sh, at the top of the checkout.

need_bindings() {
  need_debian swig make g++ maven default-jdk-headless ruby ruby-dev
}

bindings_version() { sed -n 's/^project(Forebay VERSION \([0-9.]*\).*/\1/p' CMakeLists.txt; }

# build_jar LIBRARY_FOLDER OUTPUT_FOLDER [MAVEN_ARGUMENTS...] gives forebay-VERSION.jar. The first
# folder holds libforebay.so. Maven fetches its plugins once, and then works with --offline.
build_jar() {
  LIBRARY_PATH=$(realpath "$1") mvn --batch-mode --quiet --file bindings/java/pom.xml \
    -Drevision="$(bindings_version)" "${@:3}" package &&
    install -D -m 644 -t "$2" "build/java/forebay-$(bindings_version).jar"
}

# build_gem OUTPUT_FOLDER gives forebay-VERSION.gem. It holds SWIG's output, so installing it takes
# only a compiler and libforebay.so.
build_gem() {
  local stage=build/ruby
  rm -rf $stage && mkdir -p $stage &&
    cp -r bindings/ruby/. $stage &&
    cp bindings/swig/*.h capi/include/forebay.h $stage/ext &&
    swig -c++ -ruby -Werror -I$stage/ext -o $stage/ext/native.cpp bindings/forebay.i &&
    FOREBAY_VERSION=$(bindings_version) gem build --silent -C $stage forebay.gemspec &&
    install -D -m 644 -t "$1" $stage/forebay-*.gem
}

# install_gem LIBRARY_FOLDER GEM_FILE GEM_HOME
install_gem() {
  GEM_HOME=$3 gem install --quiet --local --no-document "$2" -- \
    --with-forebay-lib="$(realpath "$1")"
}

# build_bindings LIBRARY_FOLDER leaves the jar, and the gem installed, in build/bindings.
build_bindings() {
  local jar
  rm -rf build/bindings
  build_jar "$1" build/bindings &
  jar=$!
  build_gem build/bindings
  install_gem "$1" build/bindings/forebay-*.gem "$PWD/build/bindings/gems"
  wait $jar
}

# The bindings' C++ is in headers, which only SWIG's output includes.
tidy_bindings() {
  local jdk ruby
  jdk=$(dirname "$(realpath "$(command -v javac)")")/../include
  ruby=$(pkg-config --cflags-only-I ruby)
  clang-tidy --quiet --header-filter=bindings/ \
    bindings/java/native/wire.h bindings/ruby/ext/{frame,lease}.h -- -xc++ -std=c++20 \
    -Wno-pragma-once-outside-header \
    -Ibindings/swig -Icapi/include -isystem "$jdk" -isystem "$jdk/linux" ${ruby//-I/-isystem }
}
