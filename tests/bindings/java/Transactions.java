import forebay.*;
import forebay.ForebayException.*;
import forebay.Transaction.Propagation;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;

final class Transactions extends Suite {
  private static final String INSERT = "insert into notes values (?)";

  private static void note(Pool pool, int id) {
    try (var conn = pool.acquire()) {
      conn.execute(INSERT, id);
    }
  }

  public static void run() {
    var pool = withNotes(POSTGRESQL, Map.of());
    var attempts = new AtomicLong();
    var result =
        pool.run(
            conn -> {
              conn.execute(INSERT, attempts.incrementAndGet());
              if (attempts.get() < 3) {
                conn.execute("do $$ begin raise serialization_failure; end $$");
              }
              return "done";
            });
    same(List.of("done", List.of(3L)), List.of(result, notes(pool)));
    Action wrong = () -> pool.run(conn -> conn.execute("wrong " + attempts.incrementAndGet()));
    raises(DatabaseError.class, "wrong", wrong);
    same(4L, attempts.get());
  }

  public static void scope() throws Exception {
    var pool = withNotes(POSTGRESQL, Map.of());
    try (var scope = Transaction.begin()) {
      note(pool, 1);
      note(pool, 2);
      same(List.of(1L, 2L), notes(pool));
      same(List.of(), aside(() -> notes(pool)).join());
      scope.commit();
    }
    try (var scope = Transaction.begin()) {
      note(pool, 3);
    }
    same(List.of(1L, 2L), notes(pool));
    var late = Transaction.begin(Propagation.REQUIRED, Duration.ofMillis(10));
    eventually(late::isRollbackOnly);
    raises(RolledBack.class, "", late::commit);
  }

  public static void scopePropagation() {
    var pool = withNotes(POSTGRESQL, Map.of());
    raises(InvalidArgument.class, "", () -> Transaction.begin(Propagation.MANDATORY));
    try (var outer = Transaction.begin()) {
      note(pool, 1);
      try (var apart = Transaction.begin(Propagation.REQUIRES_NEW)) {
        note(pool, 2);
        apart.commit();
      }
      try (var none = Transaction.begin(Propagation.NOT_SUPPORTED)) {
        value(pool, INSERT, 3);
      }
      same(false, outer.isRollbackOnly());
      try (var joined = Transaction.begin()) {
        joined.setRollbackOnly();
        same(true, outer.isRollbackOnly());
      }
      raises(RolledBack.class, "", outer::commit);
    }
    same(List.of(2L, 3L), notes(pool));
  }

  public static void twoPhase() {
    var options = Map.of("transactions", "xa");
    var pools = List.of(withNotes(POSTGRESQL, options), withNotes(MARIADB, options));
    Forebay.configureTransactions(Map.of("log", SQLITE));
    try (var scope = Transaction.begin()) {
      pools.forEach(pool -> note(pool, 1));
      scope.commit();
    }
    try (var scope = Transaction.begin()) {
      pools.forEach(pool -> note(pool, 2));
    }
    pools.forEach(pool -> same(List.of(1L), notes(pool)));
    same(new Recovery(0, 0, List.of()), Forebay.recover());
  }
}
