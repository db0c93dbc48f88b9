package bench;

import java.sql.SQLException;
import java.util.Scanner;
import javax.sql.DataSource;

/** Serves statements as subject.py does. Arguments: a JDBC URL, a size and a timeout in seconds. */
final class HikariSubject {
  private HikariSubject() {}

  private static String request(DataSource pool, String sql) {
    try (var connection = pool.getConnection();
        var statement = connection.createStatement()) {
      var rows = statement.execute(sql) ? statement.getResultSet() : null;
      return "ok " + (rows != null && rows.next() ? rows.getString(1) : "");
    } catch (SQLException error) {
      return "failed " + error.toString().replace('\n', ' ');
    }
  }

  public static void main(String[] arguments) throws Exception {
    var pool = HikariBorrow.openFull(arguments[0], Integer.parseInt(arguments[1]));
    pool.getHikariConfigMXBean().setConnectionTimeout(1000 * Long.parseLong(arguments[2]));
    System.out.println("ready");
    for (var input = new Scanner(System.in); input.hasNextLine(); ) {
      System.out.println(request(pool, input.nextLine()));
    }
  }
}
