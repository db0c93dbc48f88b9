# frozen_string_literal: true

behaviour :one_library do
  same Gem.loaded_specs["forebay"].version.to_s, Forebay.version
  same 1, File.read("/proc/self/maps").scan(%r{/\S*/libforebay\.so\S*}).uniq.size
end

behaviour :block_exits do
  pool = with_notes
  write = lambda do |id, &ending|
    pool.acquire do |conn|
      conn.execute("insert into notes values (?)", id)
      ending.call
    end
  end
  same :returned, -> { write.call(1) { return :returned } }.call
  write.call(2) { break }
  catch(:out) { write.call(3) { throw :out } }
  raises(IOError) { write.call(4) { raise IOError } }
  Thread.new { write.call(5) { Thread.current.kill } }.join
  fiber = Fiber.new { write.call(6) { Fiber.yield } }
  2.times { fiber.resume }
  raises(Forebay::RolledBack) do
    Forebay.transaction { raises(IOError) { write.call(7) { raise IOError } } }
  end
  same [[1, 2, 6], 0], [notes(pool), pool.stats.in_use]
end

behaviour :lock_is_free do
  pool = Forebay::Pool.new(POSTGRESQL, max_size: 2)
  lock = "select pg_advisory_xact_lock(1)"
  blocked = "select count(*) from pg_locks where not granted"
  holder = pool.acquire.tap { |conn| conn.execute(lock) }
  # Only this thread can end the main thread's query, and the other's wait.
  helper = Thread.new do
    eventually { holder.execute(blocked).value == 1 }
    waiter = Thread.new { value(pool, "select 7") }
    eventually { pool.stats.waiting == 1 }
    holder.close
    waiter.value
  end
  value(pool, lock)
  same 7, helper.value
end

behaviour :interrupted_query do
  pool = single.wait_ready
  start = Time.now
  raises(Timeout::Error) { Timeout.timeout(0.1) { value(pool, SLEEP) } }
  sleeper = Thread.new { value(pool, SLEEP) }
  await_sleeper
  sleeper.raise(IOError)
  raises(IOError) { sleeper.join }
  # From another process, so that the main thread is alone.
  raises(Interrupt) do
    fork { await_sleeper || Process.kill(:INT, Process.ppid) }
    value(pool, SLEEP)
  end
  Process.wait
  same [1, true], [value(pool, "select 1"), Time.now - start < 50]
end

behaviour :harmless_signal do
  holder = single.acquire.tap { |conn| conn.execute("select pg_advisory_xact_lock(1)") }
  trap(:USR1) { holder.rollback }
  Thread.new do
    watcher = single
    eventually { value(watcher, "select count(*) from pg_locks where not granted") == 1 }
    Process.kill(:USR1, Process.pid)
  end
  same 7, value(single, "select 7 from pg_advisory_xact_lock(1)")
end

behaviour :interrupt_storm do
  pool = Forebay::Pool.new(SQLITE, max_size: 2).wait_ready
  random = Random.new(1)
  GC.disable
  60.times do
    threads = Array.new(4) do |number|
      work = proc { value(pool, "select 1") }
      Thread.new { loop { number.zero? ? Forebay.transaction(&work) : work.call } }
    end
    sleep(random.rand(0.003))
    threads.each { |thread| thread.raise(IOError) }
    threads.each { |thread| raises(IOError) { thread.join } }
    same [0, 0], pool.stats.to_h.values_at(:in_use, :waiting)
  end
end

behaviour :fork do
  pool = with_notes(max_size: 2)
  backend = "select pg_backend_pid()"
  pool.acquire do |conn|
    conn.execute("insert into notes values (1)")
    parent = conn.execute(backend).value
    Forebay.transaction do
      child = fork do
        raises(Forebay::StaleHandle) { conn.execute(backend) }
        conn.close
        same false, value(pool, backend) == parent
        note(pool, 2)
      end
      same true, Process.wait2(child).last.success?
    end
    same parent, conn.execute(backend).value
  end
  same [1, 2], notes(pool)
end

behaviour :collector do
  single.acquire do |conn|
    sent = ["é", BigDecimal("1.5"), Date.new(2024, 2, 29), "\xFF".b]
    GC.verify_compaction_references(toward: :empty, double_heap: true)
    GC.stress = true
    rows = conn.execute("select ?::text, ?, ?, ?", *sent).rows
    GC.stress = false
    same [sent], rows
  end
end
