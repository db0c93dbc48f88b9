# frozen_string_literal: true

# Runs the case of behaviours.toml that is named, or lists them all.

require "forebay"
require "timeout"

POSTGRESQL, MARIADB, SQLITE, NODE = ENV.values_at("POSTGRESQL", "MARIADB", "SQLITE", "NODE")
SLEEP = "select pg_sleep(60)"
CASES = {}
trap(:INT, "DEFAULT") # a shell starts background jobs with it ignored
Thread.report_on_exception = false # a join raises it

def behaviour(name, &body) = CASES[name.to_s] = body

def same(expected, actual)
  return if expected == actual && expected.instance_of?(actual.class)

  raise "expected #{expected.inspect}, but got #{actual.inspect}"
end

def raises(kind, words = "")
  yield
rescue kind => e
  e.message.include?(words) ? e : raise
else
  raise "expected #{kind}"
end

def eventually
  Timeout.timeout(30) { sleep(0.005) until yield }
end

def single(database = POSTGRESQL, **options) = Forebay::Pool.new(database, max_size: 1, **options)

def value(pool, sql, *parameters, **request)
  pool.acquire(**request) { |conn| conn.execute(sql, *parameters).value }
end

def with_notes(database = POSTGRESQL, **options)
  Forebay::Pool.new(database, **options).tap { |pool| value(pool, "create table notes (id int)") }
end

def note(pool, id) = value(pool, "insert into notes values (?)", id)

def notes(pool) = pool.acquire { _1.execute("select id from notes order by id").map(&:first) }

def await_sleeper
  watcher = single
  sql = "select count(*) from pg_stat_activity where wait_event = 'PgSleep'"
  eventually { value(watcher, sql).positive? }
end

%w[statements pools transactions interpreter].each { |part| require_relative part }

if ARGV.empty?
  puts CASES.keys
else
  CASES.fetch(ARGV.first).call
  puts "passed"
end
