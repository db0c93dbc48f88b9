package forebay;

/** A pool at one moment, and its counts since it opened. forebay.h describes each. */
public record Stats(
    boolean ready,
    boolean suspended,
    long minSize,
    long maxSize,
    long size,
    long idle,
    long inUse,
    long opening,
    long closing,
    long stuck,
    long waiting,
    long borrows,
    long waits,
    long timeouts,
    long opened,
    long closed,
    long connectFailures,
    long lost,
    long validations,
    long resets,
    long leaks,
    long reclaimed,
    long cacheHits,
    long cacheMisses,
    long cacheEvictions) {

  /** The components are in the order of the C struct's fields. */
  static Stats of(Reply reply) {
    var constructor = Stats.class.getConstructors()[0];
    var fields = reply.take(constructor.getParameterCount()).toArray();
    fields[0] = fields[0].equals(1L);
    fields[1] = fields[1].equals(1L);
    try {
      return (Stats) constructor.newInstance(fields);
    } catch (ReflectiveOperationException impossible) {
      throw new AssertionError(impossible);
    }
  }
}
