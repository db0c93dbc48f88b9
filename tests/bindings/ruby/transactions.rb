# frozen_string_literal: true

behaviour :run do
  pool = with_notes
  attempts = 0
  result = pool.run do |conn|
    conn.execute("insert into notes values (?)", attempts += 1)
    conn.execute("do $$ begin raise serialization_failure; end $$") if attempts < 3
    :done
  end
  same [:done, [3]], [result, notes(pool)]
  raises(Forebay::DatabaseError) { pool.run { |conn| conn.execute("wrong #{attempts += 1}") } }
  same 4, attempts
end

behaviour :scope do
  pool = with_notes
  Forebay.transaction do
    note(pool, 1)
    note(pool, 2)
    same [1, 2], notes(pool)
    same [], Thread.new { notes(pool) }.value
  end
  raises(IOError) { Forebay.transaction { note(pool, 3) || raise(IOError) } }
  same [1, 2], notes(pool)
  raises(Forebay::RolledBack) do
    Forebay.transaction(timeout: 0.01) { |scope| eventually { scope.rollback_only? } }
  end
end

behaviour :scope_propagation do
  pool = with_notes
  raises(Forebay::InvalidArgument) { Forebay.transaction(:mandatory) { note(pool, 0) } }
  raises(Forebay::RolledBack) do
    Forebay.transaction do |outer|
      note(pool, 1)
      Forebay.transaction(:requires_new) { note(pool, 2) }
      Forebay.transaction(:not_supported) { note(pool, 3) }
      same false, outer.rollback_only?
      Forebay.transaction(&:rollback_only!)
      same true, outer.rollback_only?
    end
  end
  same [2, 3], notes(pool)
end

behaviour :two_phase do
  pools = [POSTGRESQL, MARIADB].map { |database| with_notes(database, transactions: :xa) }
  Forebay.configure_transactions(log: SQLITE)
  Forebay.transaction { pools.each { |pool| note(pool, 1) } }
  raises(IOError) { Forebay.transaction { pools.each { |pool| note(pool, 2) } && raise(IOError) } }
  same [[1], [1]], pools.map { |pool| notes(pool) }
  same Forebay::Recovery.new(0, 0, []), Forebay.recover
end
