package forebay;

import java.util.AbstractList;
import java.util.List;
import java.util.RandomAccess;

/** A list of values, which can also be read by the names of their columns. */
public final class Row extends AbstractList<Object> implements RandomAccess {
  private final List<String> columns;
  private final Object[] values;

  Row(List<String> columns, Object[] values) {
    this.columns = columns;
    this.values = values;
  }

  @Override
  public Object get(int index) {
    return values[index];
  }

  public Object get(String column) {
    int index = columns.indexOf(column);
    if (index < 0) {
      throw new IllegalArgumentException("there is no column " + column + " in " + columns);
    }
    return values[index];
  }

  @Override
  public int size() {
    return values.length;
  }
}
