package forebay;

import java.lang.ref.Reference;
import java.util.List;
import java.util.function.LongFunction;

/** An object that stands for a handle of forebay.h, which is ended if the object is dropped. */
abstract class Handle {
  final long handle;

  Handle(long handle) {
    this.handle = handle;
  }

  /** Keeps this object from counting as dropped while its handle is in use. */
  final Reply call(LongFunction<List<?>> function) {
    try {
      return new Reply(function.apply(handle));
    } finally {
      Reference.reachabilityFence(this);
    }
  }
}
