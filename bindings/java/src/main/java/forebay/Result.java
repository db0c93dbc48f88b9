package forebay;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;

/** All that a statement gave. It holds nothing of the connection's, and outlasts the borrow. */
public final class Result implements Iterable<Row> {
  private final List<Row> rows = new ArrayList<>();
  private List<String> columns;
  private long affected;
  private Result next;

  Result(Connection connection, Reply reply) {
    long more = readBlock(reply);
    for (Result last = this; reply.hasMore(); last = last.next) {
      last.next = new Result();
      last.next.readBlock(reply);
    }
    while (more != 0) {
      long cursor = more;
      more = readBlock(connection.call(it -> Native.fetch(it, cursor)));
    }
  }

  private Result() {}

  /** Gives the cursor for the next block, or 0. */
  private long readBlock(Reply block) {
    long more = block.number();
    long changed = block.number();
    int width = (int) block.number();
    long height = block.number();
    var names = block.take(width).toArray(new String[0]);
    if (columns == null) {
      columns = List.of(names);
      affected = changed;
    }
    for (long row = 0; row < height; row++) {
      rows.add(new Row(columns, block.take(width).toArray()));
    }
    return more;
  }

  public List<String> columns() {
    return columns;
  }

  public List<Row> rows() {
    return Collections.unmodifiableList(rows);
  }

  /** The number of rows changed, or -1. */
  public long affected() {
    return affected;
  }

  /** The first value of the first row, or null if there are no rows. */
  public Object value() {
    return rows.isEmpty() ? null : rows.get(0).get(0);
  }

  /** The next result of a text that gave several. */
  public Optional<Result> next() {
    return Optional.ofNullable(next);
  }

  @Override
  public Iterator<Row> iterator() {
    return rows().iterator();
  }
}
