package wekaplugin.scoring;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * A part of wekaplugin/model/, as the worker sends it: a list of fields, each a name and a value. A value is
 * text, a flat double[], a part, or a list of values.
 */
final class Part {
  private final Map<Object, Object> fields = new HashMap<>();

  Part(Object saved) {
    for (Object field : (List<?>) saved) {
      fields.put(((List<?>) field).get(0), ((List<?>) field).get(1));
    }
  }

  static void require(boolean isSound, String problem) {
    if (!isSound) {
      throw new IllegalArgumentException(problem);
    }
  }

  boolean has(String name) {
    return fields.containsKey(name);
  }

  String text(String name) {
    return (String) get(name);
  }

  List<String> texts(String name) {
    List<String> texts = new ArrayList<>();
    ((List<?>) get(name)).forEach(text -> texts.add((String) text));
    return texts;
  }

  double[] numbers(String name) {
    double[] numbers = (double[]) get(name);
    require(Arrays.stream(numbers).allMatch(Double::isFinite), "a number is missing in its " + name);
    return numbers;
  }

  double[] numbers(String name, long count) {
    double[] numbers = numbers(name);
    require(numbers.length == count, "the size of its " + name + " is wrong");
    return numbers;
  }

  double number(String name) {
    return numbers(name, 1)[0];
  }

  double[] ascending(String name) {
    double[] numbers = numbers(name);
    for (int i = 1; i < numbers.length; i++) {
      require(numbers[i - 1] < numbers[i], "its " + name + " are out of order");
    }
    return numbers;
  }

  /** Whole numbers from 0 up to, but not including, `end`. */
  int[] indices(String name, int end) {
    double[] numbers = numbers(name);
    require(Arrays.stream(numbers).allMatch(x -> x >= 0 && x < end), "its " + name + " are out of range");
    return Arrays.stream(numbers).mapToInt(x -> (int) x).toArray();
  }

  Part part(String name) {
    return new Part(get(name));
  }

  List<Part> parts(String name) {
    List<Part> parts = new ArrayList<>();
    ((List<?>) get(name)).forEach(saved -> parts.add(new Part(saved)));
    return parts;
  }

  IllegalArgumentException unknownKind() {
    return new IllegalArgumentException("this package knows no '" + text("kind") + "'");
  }

  private Object get(String name) {
    require(has(name), "it lacks '" + name + "'");
    return fields.get(name);
  }
}
