package bench;

/** Borrows, runs a one-row query and returns. Arguments: a JDBC URL, a size, SQL, a parameter. */
final class HikariQuery {
  private HikariQuery() {}

  public static void main(String[] arguments) throws Exception {
    var pool = HikariBorrow.openFull(arguments[0], Integer.parseInt(arguments[1]));
    int parameter = Integer.parseInt(arguments[3]);
    TimedLoop.serve(
        () -> {
          try (var connection = pool.getConnection();
              var statement = connection.prepareStatement(arguments[2])) {
            statement.setInt(1, parameter);
            var rows = statement.executeQuery();
            if (!rows.next() || rows.getInt(1) != parameter || rows.getString(2) == null) {
              throw new IllegalStateException("the wrong row");
            }
          }
        });
  }
}
