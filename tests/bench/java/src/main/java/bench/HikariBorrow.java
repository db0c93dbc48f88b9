package bench;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;

/** Borrows and returns. Arguments: a JDBC URL and the pool's size. */
final class HikariBorrow {
  private HikariBorrow() {}

  static HikariDataSource openFull(String url, int size) throws InterruptedException {
    var config = new HikariConfig();
    config.setJdbcUrl(url);
    config.setMaximumPoolSize(size);
    // Of HikariCP's two constructors, this one gives the faster getConnection.
    var pool = new HikariDataSource(config);
    while (pool.getHikariPoolMXBean().getIdleConnections() < size) {
      Thread.sleep(10);
    }
    return pool;
  }

  public static void main(String[] arguments) throws Exception {
    var pool = openFull(arguments[0], Integer.parseInt(arguments[1]));
    TimedLoop.serve(() -> pool.getConnection().close());
  }
}
