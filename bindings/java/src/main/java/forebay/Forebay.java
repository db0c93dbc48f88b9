package forebay;

import java.lang.ref.Cleaner;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** What belongs to the process: its pools, whichever language opened them, and the decision log. */
public final class Forebay {
  static final Cleaner CLEANER = Cleaner.create();

  private Forebay() {}

  /** The version of libforebay.so.1. */
  public static String version() {
    return Native.version();
  }

  /** Opens the pools that a TOML file declares, or applies the file's changes. */
  public static void load(Path file) {
    Native.load(file.toString());
  }

  public static Pool pool(String name) {
    return new Pool(new Reply(Native.pool_find(name)).number());
  }

  /** The open pools, oldest first. */
  public static List<Pool> pools() {
    return new Reply(Native.pool_list()).rest(reply -> new Pool(reply.number()));
  }

  /** Sets log and recovery_interval, and starts recovery in the background. */
  public static void configureTransactions(Map<String, ?> options) {
    Native.configure_transactions(Arguments.pairs(options));
  }

  /** Finishes the two-phase commits that any process has left in doubt, in every open xa pool. */
  public static Recovery recover() {
    return Recovery.of(new Reply(Native.recover()));
  }
}
