import forebay.ForebayException;
import forebay.ForebayException.*;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.*;
import java.util.*;
import java.util.stream.LongStream;

final class Statements extends Suite {
  record Sample(String type, Object value) {}

  public static void query() {
    var conn = single(POSTGRESQL).acquire();
    var result = conn.execute("select ? + 1 as \"é🙂\", ?::text as b", 41, null);
    same(true, conn.execute("select ?::text is null", (Object[]) null).value());
    same(null, conn.execute("select 1 where false").value());
    conn.close();
    same(List.of("é🙂", "b"), result.columns());
    same(List.of(Arrays.asList(42L, null)), result.rows());
    same(42L, result.iterator().next().get("é🙂"));
    raises(IllegalArgumentException.class, "no column c", () -> result.rows().get(0).get("c"));
  }

  public static void longResult() {
    var conn = single(POSTGRESQL).acquire();
    same(
        LongStream.rangeClosed(1, 9000).mapToObj(number -> List.of(number, "" + number)).toList(),
        conn.execute("select n, n::text from generate_series(1, 9000) n").rows());
  }

  public static void severalResults() {
    var first = single(POSTGRESQL).acquire().execute("select 1; select 2, 3; select 4");
    var second = first.next().orElseThrow();
    var third = second.next().orElseThrow();
    same(List.of(1L, 4L), List.of(first.value(), third.value()));
    same(List.of(List.of(2L, 3L)), second.rows());
    same(Optional.empty(), third.next());
  }

  public static void executeMany() {
    var pool = withNotes(POSTGRESQL, Map.of());
    var insert = "insert into notes values (?)";
    try (var conn = pool.acquire()) {
      var rows = LongStream.rangeClosed(1, 3000).mapToObj(id -> List.of(id)).toList();
      same(3000L, conn.executeMany(insert, rows));
      same(0L, conn.executeMany(insert, List.of()));
      var ragged = List.of(List.of(1), List.of(2, 3));
      raises(IllegalArgumentException.class, "row 2", () -> conn.executeMany(insert, ragged));
      same(1000L, conn.execute("delete from notes where id > 2000").affected());
      conn.commit();
    }
    same(LongStream.rangeClosed(1, 2000).boxed().toList(), notes(pool));
  }

  public static void values() {
    Sample[] common = {
      new Sample("bigint", Long.MIN_VALUE),
      new Sample("bigint", Long.MAX_VALUE),
      new Sample("double precision", 0.1),
      new Sample("boolean", true),
      new Sample("boolean", false),
      new Sample("text", "é🙂"),
      new Sample("text", ""),
      new Sample("text", null),
      new Sample("text", "long".repeat(50_000)),
      new Sample("decimal(12, 2)", new BigDecimal("-1234567.20")),
      new Sample("date", LocalDate.of(1000, 1, 1)),
      new Sample("date", LocalDate.of(9999, 12, 31)),
      new Sample("time", LocalTime.parse("23:59:59.999999")),
      new Sample("timestamp", LocalDateTime.parse("1969-12-31T23:59:59.000001")),
      new Sample("uuid", UUID.fromString("123e4567-e89b-12d3-a456-426614174000"))
    };
    byte[] bytes = {0, -1};
    var moment = OffsetDateTime.parse("1960-05-17T09:30:15.000001+02:00");
    var instant = moment.toInstant();
    roundTrip(POSTGRESQL, common);
    roundTrip(POSTGRESQL, new Sample("bytea", bytes), new Sample("timestamptz", instant));
    roundTrip(POSTGRESQL, new Sample("numeric", Double.POSITIVE_INFINITY));
    roundTrip(SQLITE, common);
    roundTrip(SQLITE, new Sample("blob", bytes), new Sample("timestamp", instant));
    roundTrip(SQLITE, new Sample("text", "a\0🙂"));
    var pool = single(POSTGRESQL);
    same(instant, value(pool, "select ?", moment));
    same(0.1, value(pool, "select ?", 0.1f));
    same(BigDecimal.TEN.pow(30), value(pool, "select ?", BigInteger.TEN.pow(30)));
    same("1969-07-20", value(pool, "select ?::date::text", LocalDate.of(1969, 7, 20)));
    same(4L, value(pool, "select octet_length(?::text)", "🙂"));
  }

  private static void roundTrip(String database, Sample... samples) {
    try (var pool = single(database);
        var conn = pool.acquire()) {
      for (var sample : samples) {
        conn.execute("create table t (v " + sample.type + ")");
        conn.execute("insert into t values (?)", sample.value);
        same(sample.value, conn.execute("select v from t").value());
        conn.execute("drop table t");
      }
    }
  }

  public static void valuesOnMariadb() {
    roundTrip(
        MARIADB,
        new Sample("bigint unsigned", new BigInteger("18446744073709551615")),
        new Sample("time(6)", Duration.ofHours(-100)),
        new Sample("text charset utf8mb4", "a\0🙂"));
  }

  public static void badValues() {
    var conn = single(SQLITE).acquire();
    for (var bad :
        List.of(
            "\ud83d",
            Instant.ofEpochSecond(0, 1),
            LocalDate.of(10_000, 1, 1),
            Instant.ofEpochSecond(1L << 50),
            new BigDecimal("1e999999999"))) {
      raises(DataError.class, "", () -> conn.execute("select ?", bad));
    }
    raises(IllegalArgumentException.class, "Object", () -> conn.execute("select ?", new Object()));
    raises(IllegalArgumentException.class, "NUL", () -> conn.setLabels(Map.of("role", "a\0b")));
    raises(InvalidArgument.class, "sql", () -> conn.execute(null));
    same(1L, conn.execute("select 1").value());
  }

  public static void commitAndRollback() {
    var pool = withNotes(POSTGRESQL, Map.of("max_size", 1));
    var insert = "insert into notes values (?)";
    try (var conn = pool.acquire()) {
      conn.execute(insert, 1);
      conn.commit();
      conn.execute(insert, 2);
      conn.rollback();
      conn.setAutocommit(true);
      same(true, conn.autocommit());
      conn.execute(insert, 3);
    }
    try (var conn = pool.acquire()) {
      same(false, conn.autocommit());
      conn.execute(insert, 4);
    }
    same(List.of(1L, 3L), notes(pool));
  }

  public static void cleanSession() {
    var pool = single(POSTGRESQL);
    value(pool, "set work_mem = '77MB'");
    same("4MB", value(pool, "show work_mem"));
  }

  public static void errors() {
    var pool = single(POSTGRESQL);
    var error = raises(DatabaseError.class, "nowhere", () -> value(pool, "select * from nowhere"));
    same(List.of(14, "42P01"), List.of(error.status(), error.sqlState()));
    raises(InvalidArgument.class, "", () -> value(pool, "select ?"));
    same(8, raises(ForebayException.class, "Absent", () -> single("DRIVER=Absent")).status());
    var suicide = "select pg_terminate_backend(pg_backend_pid())";
    raises(ConnectionLost.class, "", () -> value(pool, suicide));
  }

  public static void cancel() throws Exception {
    var pool = single(POSTGRESQL);
    var conn = pool.acquire();
    var sleeper = aside(() -> conn.execute(SLEEP));
    awaitSleeper();
    conn.cancel();
    raises(Cancelled.class, "", sleeper::join);
    conn.close();
    same(1L, value(pool, "select 1"));
  }
}
