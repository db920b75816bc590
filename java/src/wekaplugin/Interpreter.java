package wekaplugin;

import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import weka.core.WekaException;
import weka.core.WekaPackageManager;

/** The Python that runs the worker, and what to tell the user if it does not. */
final class Interpreter {
  private static final String PROPERTY = "wekaplugin.python";
  private static final String VARIABLE = "WEKAPLUGIN_PYTHON";

  final String path;
  private final String origin;

  private Interpreter(String path, String origin) {
    this.path = path;
    this.origin = origin;
  }

  static Interpreter find() throws WekaException {
    if (!System.getProperty(PROPERTY, "").isEmpty()) {
      return new Interpreter(System.getProperty(PROPERTY), "named by -D" + PROPERTY);
    }
    if (!System.getenv().getOrDefault(VARIABLE, "").isEmpty()) {
      return new Interpreter(System.getenv(VARIABLE), "named by " + VARIABLE);
    }
    File record = new File(WekaPackageManager.PACKAGES_DIR, "wekaplugin/python.txt");
    if (record.isFile()) {
      try {
        String path = new String(Files.readAllBytes(record.toPath()), StandardCharsets.UTF_8).trim();
        return new Interpreter(path, "recorded in " + record);
      } catch (IOException error) {
        throw new WekaException("Cannot read " + record + "; run 'wekaplugin package -install'.", error);
      }
    }
    return new Interpreter(File.separatorChar == '\\' ? "python" : "python3", "from PATH");
  }

  /** A message about a set-up that cannot work, with the remedy. */
  String complaint(String problem) {
    boolean isAscii = StandardCharsets.US_ASCII.newEncoder().canEncode(path);
    boolean isUnicode = System.getProperty("sun.jnu.encoding", "UTF-8").equals("UTF-8");
    return "The Python at " + path + " (" + origin + ") " + problem + ".\n"
        + "Run 'wekaplugin package -install' from the Python that has wekaplugin and restart WEKA, or set "
        + VARIABLE + " to that Python. 'wekaplugin package -check' tests the set-up."
        + (isAscii || isUnicode ? "" : "\nJava may need a UTF-8 locale (LANG=C.UTF-8) to use this path.");
  }
}
