package wekaplugin;

import java.io.IOException;
import java.io.InputStream;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Enumeration;
import java.util.HashMap;
import java.util.List;
import java.util.Properties;
import weka.core.Instances;
import weka.core.Option;
import weka.core.SelectedTag;
import weka.core.Tag;
import weka.core.Utils;
import weka.core.WekaException;

/**
 * A scheme's options. Their flags, defaults, ranges and help are declared once, in Python, and java/build.py
 * copies them into the jar and writes their accessors. WEKA's OptionMetadata is no substitute: it carries on
 * after a bad value.
 */
public final class Settings implements Serializable {
  private static final long serialVersionUID = 1L;
  private static final Properties DECLARED = load();

  public static final String VERSION = DECLARED.getProperty("version");

  final String scheme;
  private final HashMap<String, String> given = new HashMap<>();

  public Settings(String scheme) {
    this.scheme = scheme;
  }

  /** These options' help, then the superclass's. */
  public Enumeration<Option> list(Enumeration<Option> inherited) {
    List<Option> result = new ArrayList<>();
    for (String flag : flags()) {
      if (isSwitch(flag)) {
        result.add(new Option("\t" + declared(flag, "help"), flag, 0, "-" + flag));
        if (isOnByDefault(flag)) {
          result.add(new Option("\tTurn -" + flag + " off, which is on by default.", "no-" + flag, 0, "-no-" + flag));
        }
        continue;
      }
      String fallback = declared(flag, "default").isEmpty() ? "none" : declared(flag, "default");
      String help = "\t" + declared(flag, "help") + "\n\t(default: " + fallback + ")";
      result.add(new Option(help, flag, 1, "-" + flag + " <" + declared(flag, "expected") + ">"));
    }
    result.addAll(Collections.list(inherited));
    return Collections.enumeration(result);
  }

  /** Takes these options out of a command line. The absent ones return to their defaults. */
  public void parse(String[] words) throws Exception {
    for (String flag : flags()) {
      if (isSwitch(flag)) {
        boolean isAsked = Utils.getFlag(flag, words);
        set(flag, isOnByDefault(flag) ? !Utils.getFlag("no-" + flag, words) : isAsked);
      } else {
        String value = Utils.getOption(flag, words);
        set(flag, value.isEmpty() ? declared(flag, "default") : value);
      }
    }
  }

  /** These options as a command line, then the superclass's. */
  public String[] words(String... inherited) {
    List<String> result = new ArrayList<>();
    for (String flag : flags()) {
      if (isSwitch(flag) && (isOn(flag) || isOnByDefault(flag))) {
        result.add((isOn(flag) ? "-" : "-no-") + flag);
      } else if (!isSwitch(flag) && !text(flag).isEmpty()) {
        Collections.addAll(result, "-" + flag, text(flag));
      }
    }
    Collections.addAll(result, inherited);
    return result.toArray(new String[0]);
  }

  /** A job for the scheme's own Python module, as the worker takes it. */
  List<Object> job(String name, Instances data, String... moreWords) throws WekaException {
    return Arrays.asList(scheme, name, Arrays.asList(words(moreWords)), Tables.training(data));
  }

  /** A copy with one option changed. */
  public Settings with(String flag, String value) {
    Settings copy = new Settings(scheme);
    copy.given.putAll(given);
    copy.given.put(flag, value);
    return copy;
  }

  boolean offersText() {
    return Arrays.asList(flags()).contains("text");
  }

  boolean namesText() {
    return offersText() && !text("text").isEmpty();
  }

  public String tip(String flag) {
    return declared(flag, "help");
  }

  public String text(String flag) {
    return given.getOrDefault(flag, declared(flag, "default"));
  }

  public boolean isOn(String flag) {
    return Boolean.parseBoolean(text(flag));
  }

  public int integer(String flag) {
    return text(flag).isEmpty() ? 0 : Integer.parseInt(text(flag));
  }

  public double number(String flag) {
    return text(flag).isEmpty() ? 0 : Double.parseDouble(text(flag));
  }

  public SelectedTag choice(String flag) {
    List<String> choices = choices(flag);
    Tag[] tags = new Tag[choices.size()];
    Arrays.setAll(tags, id -> new Tag(id, choices.get(id), choices.get(id), false));
    return new SelectedTag(choices.indexOf(text(flag)), tags);
  }

  public void set(String flag, String value) {
    if (choices(flag).contains(value) || (value.isEmpty() ? isOptional(flag) : isFreeText(flag))) {
      given.put(flag, value);
    } else {
      given.put(flag, checkedNumber(flag, value));
    }
  }

  public void set(String flag, boolean value) {
    given.put(flag, Boolean.toString(value));
  }

  public void set(String flag, int value) {
    set(flag, value == 0 && isOptional(flag) ? "" : Integer.toString(value));
  }

  public void set(String flag, double value) {
    set(flag, value == 0 && isOptional(flag) ? "" : Double.toString(value));
  }

  public void set(String flag, SelectedTag value) {
    set(flag, value.getSelectedTag().getReadable());
  }

  private String checkedNumber(String flag, String value) {
    String kind = declared(flag, "kind");
    try {
      double number = kind.equals("int") ? Integer.parseInt(value) : Double.parseDouble(value);
      double low = Double.parseDouble(declared(flag, "low"));
      double high = Double.parseDouble(declared(flag, "high"));
      if (isNumber(flag) && low <= number && number <= high) {
        return kind.equals("int") ? Integer.toString((int) number) : Double.toString(number);
      }
    } catch (NumberFormatException notNumber) {
      // It gets the same message as a number out of range.
    }
    throw new IllegalArgumentException(
        "-" + flag + " must be " + declared(flag, "expected") + ", not '" + value + "'");
  }

  private boolean isSwitch(String flag) {
    return declared(flag, "kind").equals("bool");
  }

  private boolean isOnByDefault(String flag) {
    return Boolean.parseBoolean(declared(flag, "default"));
  }

  private boolean isNumber(String flag) {
    return declared(flag, "kind").matches("int|float");
  }

  private boolean isFreeText(String flag) {
    return !isNumber(flag) && choices(flag).isEmpty();
  }

  private boolean isOptional(String flag) {
    return declared(flag, "default").isEmpty();
  }

  private List<String> choices(String flag) {
    String choices = declared(flag, "choices");
    return choices.isEmpty() ? Collections.emptyList() : Arrays.asList(choices.split(" "));
  }

  private String[] flags() {
    return DECLARED.getProperty(scheme).split(" ");
  }

  private String declared(String flag, String field) {
    return DECLARED.getProperty(scheme + "." + flag + "." + field);
  }

  private static Properties load() {
    try (InputStream in = Settings.class.getResourceAsStream("declared.properties")) {
      Properties properties = new Properties();
      properties.load(in);
      return properties;
    } catch (IOException error) {
      throw new UncheckedIOException(error);
    }
  }
}
