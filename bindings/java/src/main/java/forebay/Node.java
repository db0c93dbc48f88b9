package forebay;

/** A server of a clustered pool, and the connections that are open to it. */
public record Node(String address, State state, String reason, long size, long inUse) {
  /** In the order of forebay.h. */
  public enum State {
    UNTRIED,
    UP,
    DOWN,
    DRAINING
  }

  static Node of(Reply reply) {
    String address = reply.text();
    State state = State.values()[(int) reply.number()];
    return new Node(address, state, reply.text(), reply.number(), reply.number());
  }
}
