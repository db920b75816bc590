package wekaplugin;

import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;

/**
 * The values that travel through the worker's pipes: text, double[], int[] and lists of these.
 * Each is a tag, a count and its elements, big-endian. wekaplugin/bridge/wire.py is the other end.
 */
final class Wire {
  private Wire() {}

  static void write(DataOutputStream out, Object value) throws IOException {
    if (value instanceof String) {
      byte[] bytes = ((String) value).getBytes(StandardCharsets.UTF_8);
      begin(out, 'S', bytes.length);
      out.write(bytes);
    } else if (value instanceof double[]) {
      begin(out, 'D', ((double[]) value).length);
      for (double number : (double[]) value) {
        out.writeDouble(number);
      }
    } else if (value instanceof int[]) {
      begin(out, 'I', ((int[]) value).length);
      for (int number : (int[]) value) {
        out.writeInt(number);
      }
    } else {
      begin(out, 'L', ((List<?>) value).size());
      for (Object element : (List<?>) value) {
        write(out, element);
      }
    }
  }

  static Object read(DataInputStream in) throws IOException {
    int tag = in.readByte();
    int count = in.readInt();
    switch (tag) {
      case 'S':
        return new String(bytes(in, count, 1).array(), StandardCharsets.UTF_8);
      case 'D':
        double[] doubles = new double[count];
        bytes(in, count, Double.BYTES).asDoubleBuffer().get(doubles);
        return doubles;
      case 'I':
        int[] ints = new int[count];
        bytes(in, count, Integer.BYTES).asIntBuffer().get(ints);
        return ints;
      case 'L':
        List<Object> list = new ArrayList<>();
        while (list.size() < count) {
          list.add(read(in));
        }
        return list;
      default:
        throw new IOException("unknown tag " + tag);
    }
  }

  private static void begin(DataOutputStream out, char tag, int count) throws IOException {
    out.writeByte(tag);
    out.writeInt(count);
  }

  private static ByteBuffer bytes(DataInputStream in, int count, int size) throws IOException {
    byte[] bytes = new byte[Math.multiplyExact(count, size)];
    in.readFully(bytes);
    return ByteBuffer.wrap(bytes);
  }
}
