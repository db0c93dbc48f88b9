# frozen_string_literal: true

# Answers each "SECONDS THREADS" with "OPERATIONS SECONDS"; 0 threads means the main thread.
# Arguments: the pool's kind, where it connects and its size; then, to run one in each borrow, a
# one-row query and its parameter.

kind, target, size, sql, parameter = ARGV
size = Integer(size)
parameter &&= Integer(parameter)

if kind == "forebay"
  require "forebay"
  pool = Forebay::Pool.new(target, min_size: size, max_size: size, autocommit: true).wait_ready
  borrow = -> { pool.acquire { |conn| conn } }
  query = -> { pool.acquire { |conn| conn.execute(sql, parameter).value } }
else
  require "connection_pool"
  require "pg"
  pool = ConnectionPool.new(size:) do
    PG.connect(target).tap { |conn| conn.prepare("query", sql.sub("?", "$1")) if sql }
  end
  borrow = -> { pool.with { |conn| conn } }
  query = -> { pool.with { |conn| conn.exec_prepared("query", [parameter]).values[0][0].to_i } }
end

checked_query = -> { query.call == parameter or raise "the wrong row" }
operation, batch = sql ? [checked_query, 20] : [borrow, 1000]

def now = Process.clock_gettime(Process::CLOCK_MONOTONIC)

work = lambda do |deadline|
  operations = 0
  operations += batch.times { operation.call } while operations.zero? || now < deadline
  operations
end

$stdout.sync = true
puts "ready"
$stdin.each_line do |line|
  seconds, threads = line.split.map(&:to_f)
  start = now
  workers = Array.new(threads) { Thread.new(start + seconds, &work) }
  puts "#{threads.zero? ? work.call(start + seconds) : workers.sum(&:value)} #{now - start}"
end
