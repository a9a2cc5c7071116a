import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;

/** Usage: Main FILE. Writes 100 x 100 floats to the file, and adds three floats exactly. */
public final class Main {
  private Main() {}

  public static void main(String[] arguments) throws IOException {
    if (arguments.length != 1) {
      System.err.println("Usage: Main FILE");
      System.exit(2);
    }
    System.out.println("Host arrays run on " + Floats.executor() + ".");

    Floats.writeFloats(100, 100, arguments[0]);
    byte[] bytes = Files.readAllBytes(Path.of(arguments[0]));
    float last = ByteBuffer.wrap(bytes).order(ByteOrder.nativeOrder()).getFloat(bytes.length - 4);
    System.out.println(bytes.length + " bytes, ending in " + last);

    float[] sum = {0};
    Floats.scatterAddExact(new int[] {0, 0, 0}, new float[] {1e30f, 1, -1e30f}, sum);
    System.out.println("1e30 + 1 - 1e30 = " + sum[0]);

    if (bytes.length != 40000 || last != 10000 || sum[0] != 1) {
      throw new AssertionError("wrong result");
    }
  }
}
