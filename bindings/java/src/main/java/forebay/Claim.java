package forebay;

import java.lang.ref.PhantomReference;
import java.lang.ref.ReferenceQueue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReferenceArray;

/**
 * Returns the borrow of a connection that was dropped. A Cleaner would take a shared lock twice for
 * each borrow; this takes one uncontended swap, to stay reachable.
 */
final class Claim extends PhantomReference<Connection> {
  private static final int PLACES = 1024;
  private static final int SPACING = 16; // a cache line of references
  private static final AtomicReferenceArray<Claim> TABLE =
      new AtomicReferenceArray<>(PLACES * SPACING);
  private static final Set<Claim> OVERFLOW = ConcurrentHashMap.newKeySet();
  private static final ReferenceQueue<Connection> DROPPED = new ReferenceQueue<>();

  static {
    var reclaimer = new Thread(null, Claim::reclaim, "forebay-reclaimer", 0, false);
    reclaimer.setDaemon(true);
    reclaimer.start();
  }

  private final long handle;
  private final boolean overflowed;
  // Seen late, it only sends the next claim to the overflow, or returns a stale handle.
  private boolean ended;

  Claim(Connection connection, long handle) {
    super(connection, DROPPED);
    this.handle = handle;
    int place = (int) (handle & (PLACES - 1)) * SPACING;
    Claim earlier = TABLE.get(place);
    overflowed = (earlier != null && !earlier.ended) || !TABLE.compareAndSet(place, earlier, this);
    if (overflowed) {
      OVERFLOW.add(this);
    }
  }

  void giveBack() {
    ended = true;
    if (overflowed) {
      OVERFLOW.remove(this);
    }
    Native.give_back(handle);
  }

  private static void reclaim() {
    while (true) {
      try {
        ((Claim) DROPPED.remove()).giveBack();
      } catch (InterruptedException stray) {
        // It serves the whole process, so no one part may stop it.
      }
    }
  }
}
