package forebay;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;

/** Loads the jar's JNI library, which links the system's libforebay.so.1. */
final class Loader {
  private Loader() {}

  static void load() {
    String architecture = System.getProperty("os.arch");
    String name = "libforebay_java-" + architecture + ".so";
    try (var library = Loader.class.getResourceAsStream(name)) {
      if (library == null) {
        throw new UnsatisfiedLinkError("this Forebay jar was not built for " + architecture);
      }
      var copy = Files.createTempFile("libforebay_java", ".so");
      try {
        Files.write(copy, library.readAllBytes());
        System.load(copy.toAbsolutePath().toString());
      } finally {
        Files.delete(copy);
      }
    } catch (IOException error) {
      throw new UncheckedIOException("Forebay needs to write a file in java.io.tmpdir", error);
    }
  }
}
