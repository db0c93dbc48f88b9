package forebay;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/** Reads a call's outputs in order. reply.h gives each layout. */
final class Reply {
  private final List<?> values;
  private int position;

  Reply(List<?> values) {
    this.values = values;
  }

  boolean hasMore() {
    return position < values.size();
  }

  long number() {
    return (Long) values.get(position++);
  }

  String text() {
    return (String) values.get(position++);
  }

  List<?> take(int count) {
    return values.subList(position, position += count);
  }

  <T> List<T> rest(Function<Reply, T> read) {
    var items = new ArrayList<T>();
    while (hasMore()) {
      items.add(read.apply(this));
    }
    return List.copyOf(items);
  }
}
