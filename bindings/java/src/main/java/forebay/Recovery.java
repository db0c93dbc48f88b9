package forebay;

import java.util.List;

/** How many branches one pass of recovery finished, and what it left. */
public record Recovery(long committed, long rolledBack, List<InDoubt> inDoubt) {
  /** A prepared branch that could not be settled; with an empty xid, a pool that was not asked. */
  public record InDoubt(String pool, String xid, String reason) {}

  static Recovery of(Reply reply) {
    return new Recovery(
        reply.number(),
        reply.number(),
        reply.rest(doubt -> new InDoubt(doubt.text(), doubt.text(), doubt.text())));
  }
}
