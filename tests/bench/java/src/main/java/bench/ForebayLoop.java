package bench;

import forebay.Pool;
import java.time.Duration;
import java.util.Map;

/**
 * Borrows and returns. Arguments: a connection string and the pool's size; then, to run one in
 * between, a one-row query and its parameter.
 */
final class ForebayLoop {
  private ForebayLoop() {}

  public static void main(String[] arguments) throws Exception {
    var size = arguments[1];
    var options = Map.of("min_size", size, "max_size", size, "autocommit", true);
    var pool = Pool.open(arguments[0], options);
    pool.waitReady(Duration.ofSeconds(30));
    if (arguments.length == 2) {
      TimedLoop.serve(() -> pool.acquire().close());
    }
    int parameter = Integer.parseInt(arguments[3]);
    TimedLoop.serve(
        () -> {
          try (var connection = pool.acquire()) {
            if (!connection.execute(arguments[2], parameter).value().equals((long) parameter)) {
              throw new IllegalStateException("the wrong row");
            }
          }
        });
  }
}
