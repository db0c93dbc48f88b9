package bench;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import stormpot.Allocator;
import stormpot.Pool;
import stormpot.Pooled;
import stormpot.Slot;
import stormpot.Timeout;

/** Claims and releases. Arguments: a JDBC URL and the pool's size. */
final class StormpotBorrow {
  private static final Timeout TIMEOUT = new Timeout(Duration.ofSeconds(30));

  private record Connections(String url, CountDownLatch opened)
      implements Allocator<Pooled<Connection>> {
    @Override
    public Pooled<Connection> allocate(Slot slot) throws SQLException {
      var connection = new Pooled<>(slot, DriverManager.getConnection(url));
      opened.countDown();
      return connection;
    }

    @Override
    public void deallocate(Pooled<Connection> connection) throws SQLException {
      connection.object.close();
    }
  }

  private StormpotBorrow() {}

  public static void main(String[] arguments) throws Exception {
    int size = Integer.parseInt(arguments[1]);
    var opened = new CountDownLatch(size);
    var pool = Pool.from(new Connections(arguments[0], opened)).setSize(size).build();
    opened.await();
    TimedLoop.serve(() -> pool.claim(TIMEOUT).release());
  }
}
