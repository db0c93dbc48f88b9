import forebay.Pool;
import forebay.Request;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;

/** Runs the case of behaviours.toml that is named, or lists them. Cases are the public methods. */
class Suite {
  static final String POSTGRESQL = System.getenv("POSTGRESQL");
  static final String MARIADB = System.getenv("MARIADB");
  static final String SQLITE = System.getenv("SQLITE");
  static final String NODE = System.getenv("NODE");
  static final String SLEEP = "select pg_sleep(60)";

  interface Action {
    void run() throws Exception;
  }

  /** A daemon thread, and its outcome. */
  record Aside<T>(Thread thread, FutureTask<T> task) {
    T join() throws Exception {
      try {
        return task.get();
      } catch (ExecutionException failure) {
        throw failure.getCause() instanceof Exception cause ? cause : failure;
      }
    }
  }

  public static void main(String[] arguments) throws Exception {
    var cases = new TreeMap<String, Method>();
    for (var part : List.of(Statements.class, Pools.class, Transactions.class)) {
      for (var method : part.getDeclaredMethods()) {
        if (Modifier.isPublic(method.getModifiers())) {
          cases.put(method.getName().replaceAll("[A-Z]", "_$0").toLowerCase(), method);
        }
      }
    }
    if (arguments.length == 0) {
      cases.keySet().forEach(System.out::println);
    } else {
      cases.get(arguments[0]).invoke(null);
      System.out.println("passed");
    }
  }

  static void same(Object expected, Object actual) {
    if (!Objects.deepEquals(expected, actual)) {
      throw new AssertionError("expected " + expected + ", but got " + actual);
    }
  }

  static <T extends Exception> T raises(Class<T> kind, String words, Action action) {
    try {
      action.run();
    } catch (Exception failure) {
      if (kind.isInstance(failure) && failure.getMessage().contains(words)) {
        return kind.cast(failure);
      }
      throw new AssertionError("expected " + kind + " with '" + words + "'", failure);
    }
    throw new AssertionError("expected " + kind);
  }

  static void eventually(Callable<Boolean> condition) throws Exception {
    for (long start = System.nanoTime(); !condition.call(); Thread.sleep(5)) {
      same(true, System.nanoTime() - start < 30e9);
    }
  }

  static <T> Aside<T> aside(Callable<T> work) {
    var task = new FutureTask<>(work);
    var thread = new Thread(task);
    thread.setDaemon(true);
    thread.start();
    return new Aside<>(thread, task);
  }

  static Pool single(String database) {
    return Pool.open(database, Map.of("max_size", 1));
  }

  static Object value(Pool pool, String sql, Object... parameters) {
    return value(pool, new Request(), sql, parameters);
  }

  static Object value(Pool pool, Request request, String sql, Object... parameters) {
    try (var conn = pool.acquire(request)) {
      Object value = conn.execute(sql, parameters).value();
      conn.commit();
      return value;
    }
  }

  static Pool withNotes(String database, Map<String, ?> options) {
    var pool = Pool.open(database, options);
    value(pool, "create table notes (id int)");
    return pool;
  }

  static List<Object> notes(Pool pool) {
    try (var conn = pool.acquire()) {
      var rows = conn.execute("select id from notes order by id").rows();
      return rows.stream().map(row -> row.get(0)).toList();
    }
  }

  static void awaitSleeper() throws Exception {
    var watcher = single(POSTGRESQL);
    var sql = "select count(*) from pg_stat_activity where wait_event = 'PgSleep'";
    eventually(() -> value(watcher, sql).equals(1L));
  }
}
