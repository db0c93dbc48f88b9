# frozen_string_literal: true

require "mkmf"

dir_config("forebay")
unless have_library("forebay", "forebay_version", "forebay.h")
  abort "Forebay needs libforebay.so. On Debian: apt-get install libforebay-dev. " \
        "Or: gem install FILE -- --with-forebay-lib=FOLDER"
end
$CXXFLAGS += " -std=c++20 -g0 -fvisibility=hidden"
create_makefile("forebay/native")
