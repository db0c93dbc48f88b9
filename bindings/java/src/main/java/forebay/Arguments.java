package forebay;

import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;

/** Options, labels and timeouts, as forebay.i takes them. */
final class Arguments {
  private static final Duration LONGEST = Duration.ofDays(365_000);

  private Arguments() {}

  /** Rounds up. Null is the pool's default, and a negative time is for ever. */
  static long millis(Duration timeout) {
    if (timeout == null) {
      return Native.POOL_DEFAULT;
    }
    boolean endless = timeout.isNegative() || timeout.compareTo(LONGEST) > 0;
    return endless ? Native.FOREVER : timeout.plusNanos(999_999).toMillis();
  }

  /** Each name, and then its value as text. A map gives dotted names, and a list repeats one. */
  static List<Object> pairs(Map<String, ?> entries) {
    var pairs = new ArrayList<Object>();
    entries.forEach((name, value) -> add(pairs, name, value));
    return pairs;
  }

  private static void add(List<Object> pairs, String name, Object value) {
    if (value instanceof Map<?, ?> table) {
      table.forEach((key, entry) -> add(pairs, name + "." + key, entry));
    } else if (value instanceof Collection<?> items) {
      items.forEach(item -> add(pairs, name, item));
    } else {
      pairs.add(name);
      pairs.add(text(name, value));
    }
  }

  private static String text(String name, Object value) {
    if (value == null || value instanceof String) {
      return (String) value;
    }
    if (value instanceof Duration span) {
      return millis(span) == Native.FOREVER ? "-1" : millis(span) + "ms";
    }
    if (value instanceof Double || value instanceof Float) {
      return new BigDecimal(value.toString()).toPlainString();
    }
    if (value instanceof Number || value instanceof Boolean || value instanceof Path) {
      return value.toString();
    }
    throw new IllegalArgumentException(name + " cannot be a " + value.getClass().getName());
  }
}
