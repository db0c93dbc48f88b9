package forebay;

import java.util.List;
import java.util.function.Function;

/** The attempts of one Pool.run. The library decides what is tried again, and when. */
final class Run implements AutoCloseable {
  private final Pool pool;
  private final Request request;
  private final long run;
  private ForebayException judged;
  private long pauseMillis;

  Run(Pool pool, Request request) {
    this.pool = pool;
    this.request = request;
    run = pool.call(it -> Native.run_start(it, request.timeoutMillis())).number();
  }

  <T> T complete(Function<Connection, T> work) {
    while (true) {
      try {
        return attempt(work);
      } catch (ForebayException failure) {
        if (failure != judged) {
          judge(failure, 0);
        }
        if (pauseMillis < 0) {
          throw failure;
        }
      }
      try {
        Thread.sleep(pauseMillis);
      } catch (InterruptedException interrupt) {
        Thread.currentThread().interrupt();
        throw ForebayException.interrupted();
      }
    }
  }

  private <T> T attempt(Function<Connection, T> work) {
    judged = null;
    try (var conn = pool.borrow(request.fields(Native.run_time_left(run)))) {
      conn.call(it -> Native.run_attach(run, it));
      T result;
      try {
        result = work.apply(conn);
      } catch (ForebayException failure) {
        judge(failure, conn.handle);
        throw failure;
      }
      conn.commit();
      return result;
    }
  }

  private void judge(ForebayException failure, long conn) {
    judged = failure;
    var status = List.of(failure.status());
    var code = List.of(failure.nativeCode());
    pauseMillis = Native.run_retry(run, conn, status, failure.sqlState(), code);
  }

  @Override
  public void close() {
    Native.run_free(run);
  }
}
