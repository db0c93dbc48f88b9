package forebay;

import java.lang.ref.Reference;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** A borrow. Closing it rolls back and returns the connection; any later use throws. */
public final class Connection extends Handle implements AutoCloseable {
  private final Claim claim;

  Connection(long handle) {
    super(handle);
    claim = new Claim(this, handle);
  }

  /** Runs a statement with a ? for each parameter, and reads all its rows. */
  public Result execute(String sql, Object... parameters) {
    return execute(null, sql, parameters);
  }

  /** The same within a timeout, in place of the pool's query_timeout. */
  public Result execute(Duration timeout, String sql, Object... parameters) {
    // Java passes a lone null as the array itself.
    var values = Arrays.asList(parameters == null ? new Object[1] : parameters);
    return new Result(this, call(it -> Native.execute(it, sql, values, Arguments.millis(timeout))));
  }

  /** Runs a statement for each row of parameters. Gives the number of rows changed, or -1. */
  public long executeMany(String sql, List<? extends List<?>> rows) {
    int width = rows.isEmpty() ? 0 : rows.get(0).size();
    var values = new ArrayList<Object>(List.of(0, width));
    int count = 0;
    for (List<?> row : rows) {
      int start = values.size();
      values.addAll(row);
      count++;
      if (values.size() - start != width) {
        throw new IllegalArgumentException(
            "row " + count + " has " + row.size() + " parameters, but the first has " + width);
      }
    }
    values.set(0, count);
    return call(it -> Native.execute_many(it, sql, values, Native.POOL_DEFAULT)).number();
  }

  /** If it returns, the work is committed. */
  public void commit() {
    call(it -> Native.commit(it, Native.POOL_DEFAULT));
  }

  public void rollback() {
    call(Native::rollback);
  }

  public boolean autocommit() {
    return call(Native::conn_autocommit).number() != 0;
  }

  /** For this borrow only. Switching it on commits what is open. */
  public void setAutocommit(boolean on) {
    call(it -> Native.conn_set_autocommit(it, List.of(on)));
  }

  /** Stops the statement that another thread is running on this connection. */
  public void cancel() {
    call(Native::conn_cancel);
  }

  /** The number of the physical connection. */
  public long id() {
    return call(Native::conn_id).number();
  }

  /** The host:port of its node, or "" if the pool has no nodes. */
  public String node() {
    return call(Native::conn_node).text();
  }

  public Map<String, String> labels() {
    return labelsOf(call(Native::conn_labels));
  }

  /** Those that the request asked for and the connection lacks. */
  public Map<String, String> unmatchedLabels() {
    return labelsOf(call(Native::conn_unmatched_labels));
  }

  /** Adds to the labels; a null value removes one. */
  public void setLabels(Map<String, String> labels) {
    call(it -> Native.conn_set_labels(it, Arguments.pairs(labels)));
  }

  public boolean isClosed() {
    try {
      call(Native::conn_check);
      return false;
    } catch (ForebayException.StaleHandle ended) {
      return true;
    }
  }

  /** Ends the borrow, and closes the physical connection. */
  public void discard() {
    try {
      call(Native::discard);
    } finally {
      close();
    }
  }

  /** Closing twice is no error. */
  @Override
  public void close() {
    claim.giveBack();
    Reference.reachabilityFence(this);
  }

  private static Map<String, String> labelsOf(Reply reply) {
    var labels = new TreeMap<String, String>();
    while (reply.hasMore()) {
      labels.put(reply.text(), reply.text());
    }
    return Collections.unmodifiableMap(labels);
  }
}
