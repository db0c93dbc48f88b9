# frozen_string_literal: true

# build_gem in tools/bindings.sh runs this in a copy of the folder, with SWIG's wrapper added.
Gem::Specification.new do |gem|
  gem.name = "forebay"
  gem.version = ENV.fetch("FOREBAY_VERSION")
  gem.summary = "A fast, safe connection pool for any ODBC database"
  gem.authors = ["The Forebay project"]
  gem.files = Dir["lib/**/*.rb", "ext/*.{rb,h,cpp}"]
  gem.extensions = ["ext/extconf.rb"]
  gem.required_ruby_version = ">= 3.1"
  gem.requirements = ["libforebay.so.1"]
  gem.add_dependency "bigdecimal", ">= 3.1"
end
