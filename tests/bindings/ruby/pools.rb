# frozen_string_literal: true

behaviour :options do
  pool = single(timeout: 1.5, idle_timeout: "10min", read_only: true, isolation: :serializable,
                init_sql: ["set work_mem = '7MB'", "set app.mood = '🙂'"])
  settings = %w[work_mem app.mood transaction_read_only].map { |name| value(pool, "show #{name}") }
  same ["7MB", "🙂", "on"], settings
  same 3, pool.configure(max_size: 3).stats.max_size
  raises(Forebay::InvalidArgument, "max_sise") { pool.configure(max_sise: 3) }
  raises(ArgumentError, "max_size") { pool.configure(max_size: Object.new) }
end

behaviour :timeouts do
  pool = single.wait_ready(timeout: 30)
  pool.acquire do |conn|
    raises(Forebay::PoolTimeout) { pool.acquire(timeout: 0) }
    raises(Forebay::PoolTimeout) { pool.acquire(timeout: 0.05) }
    raises(Forebay::QueryTimeout) { conn.execute(SLEEP, timeout: 0.05) }
    conn.close
  end
  nowhere = single(ENV.fetch("SILENT"))
  raises(Forebay::PoolTimeout) { nowhere.wait_ready(timeout: 0.05) }
end

behaviour :interrupted_wait do
  pool = single
  pool.acquire do
    waiter = Thread.new { pool.acquire(timeout: -1) }
    eventually { pool.stats.waiting == 1 }
    waiter.raise(IOError)
    raises(IOError) { waiter.join }
    raises(Timeout::Error) { Timeout.timeout(0.05) { pool.acquire(timeout: -1) } }
    Thread.new do
      eventually { pool.stats.waiting == 1 }
      Process.kill(:INT, Process.pid)
    end
    raises(Interrupt) { pool.acquire(timeout: -1) }
    same 0, pool.stats.waiting
  end
  same 1, value(pool, "select 1")
end

behaviour :closed_objects do
  pool = single
  old = pool.acquire
  same false, old.closed?
  old.close
  pool.acquire do |conn|
    old.close
    same true, old.closed?
    raises(Forebay::StaleHandle) { old.execute("select 1") }
    raises(Forebay::StaleHandle) { conn.dup.execute("select 1") }
    same false, pool.close(timeout: 0)
    same 1, conn.execute("select 1").value
  end
  pool.close
  raises(Forebay::PoolClosed) { pool.acquire }
  raises(Forebay::PoolClosed) { Forebay::Pool.open(SQLITE, &:itself).acquire }
end

behaviour :dropped_connection do
  pool = with_notes(max_size: 2)
  # On a thread that ends, so that no stack keeps them.
  Thread.new { [pool.acquire, pool.acquire.execute("insert into notes values (1)")].size }.join
  eventually { GC.start || pool.stats.in_use.zero? }
  same [], notes(pool)
end

behaviour :dropped_pool do
  conn = Thread.new { single(name: "kept") && single.acquire }.value
  eventually { GC.start || Forebay.pools.map(&:name) == ["kept"] }
  same 1, conn.execute("select 1").value
end

behaviour :threads do
  pool = Forebay::Pool.new(POSTGRESQL, max_size: 3)
  lent = {}
  Array.new(8) do |thread|
    Thread.new do
      50.times do
        pool.acquire do |conn|
          same thread, lent[conn.id] ||= thread
          same thread, conn.execute("select ?", thread).value
          lent.delete(conn.id)
        end
      end
    end
  end.each(&:join)
  same [400, 0], pool.stats.to_h.values_at(:borrows, :in_use)
end

behaviour :exit_while_busy do
  $held = with_notes.acquire
  $held.execute("insert into notes values (1)")
  pool = single
  Thread.new { value(pool, SLEEP) }
  await_sleeper
  Thread.new { pool.acquire }
  eventually { pool.stats.waiting == 1 }
end

behaviour :manager do
  File.write("pools.toml", "[pools.orders]\nconnection_string = '${SQLITE}'\nmax_size = 4\n")
  Forebay.load("pools.toml")
  pool = Forebay.pool("orders")
  same ["orders", 4, 1], [pool.name, pool.stats.max_size, value(pool, "select 1")]
  same [pool], Forebay.pools
  raises(Forebay::NotFound, "absent") { Forebay.pool("absent") }
  raises(Forebay::Error, "absent.toml") { Forebay.load("absent.toml") }
end

behaviour :identities do
  pool = Forebay::Pool.new(POSTGRESQL, principals: { web: { user: "ann", password: "sé🙂" } })
  value(pool, "drop role if exists ann; create role ann login password 'sé🙂'")
  same "ann", value(pool, "select current_user", user: "ann", password: "sé🙂")
  same "ann", value(pool, "select current_user", principal: "web")
  error = raises(Forebay::LoginRefused) { pool.acquire(user: "ann", password: "hunter2") }
  same false, (error.full_message + pool.inspect).include?("hunter2")
  value(pool, "drop role ann")
end

behaviour :labels do
  pool = single
  wanted = { "mood" => "🙂" }
  pool.acquire(labels: wanted) do |conn|
    same [{}, wanted], [conn.labels, conn.unmatched_labels]
    conn.execute("set work_mem = '77MB'")
    conn.set_labels(wanted)
  end
  same wanted, pool.acquire(labels: { mood: "🙂" }, &:labels)
  same "77MB", value(pool, "show work_mem", labels: wanted)
  same "4MB", value(pool, "show work_mem")
end

behaviour :statistics do
  pool = Forebay::Pool.new(SQLITE, min_size: 2, max_size: 5, statement_cache: 1).wait_ready
  pool.acquire do |conn|
    [1, 1, 1, 2].each { |number| conn.execute("select #{number}") }
    expected = { ready: true, suspended: false, min_size: 2, max_size: 5, size: 2, idle: 1,
                 in_use: 1, borrows: 1, opened: 2, cache_evictions: 1 }
    same expected, pool.stats.to_h.slice(*expected.keys)
  end
end

behaviour :control do
  pool = single
  ids = [pool.acquire(&:id)]
  same true, pool.suspend.stats.suspended
  raises(Forebay::PoolTimeout) { pool.acquire(timeout: 0) }
  ids << pool.resume.purge.acquire(&:id)
  pool.refresh
  eventually { !ids.include?(pool.acquire(&:id)) }
  pool.acquire { |conn| (ids << conn.id) && conn.discard }
  same 4, (ids << pool.acquire(&:id)).uniq.size
end

behaviour :nodes do
  pool = single(POSTGRESQL.gsub(/(SERVER|PORT)=[^;]*;?/, ""), nodes: [NODE])
  pool.acquire do |conn|
    same NODE, conn.node
    same [[NODE, :up, 1, 1]], pool.nodes.map { _1.to_h.values_at(:address, :state, :size, :in_use) }
    same :draining, pool.node_down(NODE, drain: true).nodes.first.state
  end
  raises(Forebay::PoolTimeout) { pool.acquire(timeout: 0.05) }
  same NODE, pool.node_up(NODE).acquire(&:node)
end
