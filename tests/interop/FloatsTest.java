import java.io.IOException;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.FloatBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Stream;

/** Tests interop/jni.hpp through the Java example. Run it with -Xcheck:jni. */
public final class FloatsTest {
  private interface Call {
    void run() throws Exception;
  }

  private FloatsTest() {}

  private static native int fail(int how);

  private static native long flip(boolean[] z, byte[] b, char[] c, short[] s, long[] j, double[] d);

  private static void check(boolean holds, String claim) {
    if (!holds)
      throw new AssertionError("expected " + claim);
  }

  private static void checkThrows(Class<?> type, String text, Call call) {
    try {
      call.run();
    } catch (Throwable thrown) {
      check(type.isInstance(thrown) && thrown.getMessage().contains(text),
          type + " with '" + text + "', not " + thrown);
      return;
    }
    check(false, type.toString());
  }

  private static void checkCounts(Path file, int count) throws IOException {
    ByteBuffer bytes = ByteBuffer.wrap(Files.readAllBytes(file)).order(ByteOrder.nativeOrder());
    check(bytes.capacity() == 4 * count, count + " floats");
    for (int i = 1; i <= count; ++i) check(bytes.getFloat() == i, "1, 2, 3 and so on");
  }

  private static void files(Path folder) throws IOException {
    Path file = folder.resolve("caf\u00e9 \ud83d\ude00");
    String path = file.toString();
    Floats.writeFloats(0, 7, path);
    checkCounts(file, 0);
    Path link = Files.createSymbolicLink(folder.resolve("link"), file);
    Floats.writeFloats(2100, 2100, link.toString());
    check(Files.isSymbolicLink(link), "a link to stay a link");

    Class<?> illegal = IllegalArgumentException.class;
    checkThrows(illegal, "-1 x 5", () -> Floats.writeFloats(-1, 5, path));
    checkThrows(illegal, "-2 x -2", () -> Floats.writeFloats(-2, -2, path));
    checkThrows(illegal, "65536 x 65536", () -> Floats.writeFloats(65536, 65536, path));
    checkThrows(NullPointerException.class, "path", () -> Floats.writeFloats(1, 1, null));
    for (String bad :
        new String[] {path + "/inside", folder + "/missing/file", folder.toString(), ""}) {
      checkThrows(IOException.class, "cannot write " + bad, () -> Floats.writeFloats(1, 1, bad));
    }
    checkThrows(IOException.class, "NUL", () -> Floats.writeFloats(1, 1, path + "\0more"));
    // The test runs with a limit on the size of a file, so this fails part way.
    checkThrows(IOException.class, "too large", () -> Floats.writeFloats(4000, 4000, path));

    checkCounts(file, 2100 * 2100);
    Files.delete(link);
    Files.delete(file);
    try (Stream<Path> left = Files.list(folder)) {
      check(left.count() == 0, "no drafts to be left");
    }
  }

  private static void arrays() {
    float[] sums = {1, 1};
    checkThrows(
        NullPointerException.class, "values", () -> Floats.scatterAddExact(new int[1], null, sums));
    checkThrows(IllegalArgumentException.class, "sizes disagree",
        () -> Floats.scatterAddExact(new int[1], new float[2], sums));
    Floats.scatterAddExact(new int[0], new float[0], new float[0]);
    checkThrows(IndexOutOfBoundsException.class, "index 2 at position 0",
        () -> Floats.scatterAddExact(new int[] {2, 1}, new float[] {7, 8}, sums));
    check(Arrays.equals(sums, new float[] {1, 9}), "only the valid index to be applied");
  }

  private static void buffers() {
    ByteBuffer bytes = ByteBuffer.allocateDirect(16).order(ByteOrder.nativeOrder());
    FloatBuffer floats = bytes.asFloatBuffer().put(new float[] {1, 2, 3, 4});
    Floats.twice(floats.position(1).limit(3));
    Floats.twice(bytes.position(8));
    Floats.twice(ByteBuffer.allocateDirect(0).order(ByteOrder.nativeOrder()));

    Class<?> illegal = IllegalArgumentException.class;
    checkThrows(NullPointerException.class, "items", () -> Floats.twice(null));
    checkThrows(illegal, "not a direct", () -> Floats.twice(FloatBuffer.allocate(1)));
    checkThrows(illegal, "wrong type", () -> Floats.twice(bytes.asIntBuffer()));
    checkThrows(illegal, "read-only", () -> Floats.twice(floats.asReadOnlyBuffer()));
    checkThrows(illegal, "byte order", () -> Floats.twice(ByteBuffer.allocateDirect(4)));
    checkThrows(illegal, "ends inside", () -> Floats.twice(bytes.position(0).limit(7)));
    checkThrows(illegal, "misaligned", () -> Floats.twice(bytes.position(3)));

    float[] result = new float[4];
    floats.clear().get(result);
    check(Arrays.equals(result, new float[] {1, 4, 12, 8}), "only what remained to be doubled");
  }

  private static void failures() {
    checkThrows(RuntimeException.class, "cudaMemcpy(", () -> fail(0));
    checkThrows(OutOfMemoryError.class, "bad_alloc", () -> fail(1));
    // With that pending, -Xcheck:jni warns of any further call.
    for (int how : new int[] {2, 3, 4})
      checkThrows(NoClassDefFoundError.class, "NoSuchClass", () -> fail(how));
  }

  private static void otherTypes() {
    boolean[] z = {false};
    byte[] b = {0};
    char[] c = {0};
    short[] s = {0};
    long[] j = {0};
    double[] d = {5, 0};
    check(flip(z, b, c, s, j, d) == 7, "seven elements");
    check(z[0] && b[0] == 1 && c[0] == 1 && s[0] == 1 && j[0] == 1 && d[0] == 0 && d[1] == 1,
        "each to be flipped");
  }

  private static Void randomSums(long seed) {
    Random random = new Random(seed);
    for (int round = 0; round < 5; ++round) {
      int[] indices = random.ints(random.nextInt(150_000), 0, 50).toArray();
      float[] values = new float[indices.length];
      BigDecimal[] totals = new BigDecimal[50];
      Arrays.fill(totals, BigDecimal.ZERO);
      for (int i = 0; i < values.length; ++i) {
        values[i] = (float) random.nextGaussian();
        totals[indices[i]] = totals[indices[i]].add(new BigDecimal(values[i]));
      }
      float[] sums = new float[50];
      Floats.scatterAddExact(indices, values, sums);
      for (int bin = 0; bin < 50; ++bin) {
        check(sums[bin] == Float.parseFloat(totals[bin].toString()), "BigDecimal's sums");
      }
      arrays();
    }
    return null;
  }

  public static void main(String[] arguments) throws Exception {
    System.out.println("Host arrays run on " + Floats.executor() + ".");
    System.loadLibrary("jni_faults");
    failures();
    otherTypes();
    Path folder = Files.createTempDirectory("cuprim");
    files(folder);
    Files.delete(folder);
    arrays();
    buffers();

    // Everything was set up on this thread, and is now called on others.
    List<Callable<Void>> jobs = new ArrayList<>();
    for (long seed : new long[] {1, 2, 3, 4, 5, 6}) jobs.add(() -> randomSums(seed));
    ExecutorService threads = Executors.newFixedThreadPool(jobs.size());
    List<Future<Void>> results = threads.invokeAll(jobs);
    threads.shutdown();
    for (Future<Void> result : results) result.get();
    System.out.println("All checks passed.");
  }
}
