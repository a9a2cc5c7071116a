import java.io.IOException;
import java.nio.Buffer;

/** Native methods built on cuprim. Any thread may call them. */
public final class Floats {
  static {
    System.loadLibrary("floats");
  }

  private Floats() {}

  /**
   * Writes nx * nz floats, 1, 2, 3 and so on, as raw float32 in this machine's byte order. If it
   * fails, a file that was at the path is unchanged.
   */
  public static native void writeFloats(int nx, int nz, String path) throws IOException;

  /** sums[indices[i]] += values[i], exactly. */
  public static native void scatterAddExact(int[] indices, float[] values, float[] sums);

  /** Doubles the floats that remain in a direct FloatBuffer or ByteBuffer, with no copy. */
  public static native void twice(Buffer items);

  /** Where the work runs. */
  public static native String executor();
}
