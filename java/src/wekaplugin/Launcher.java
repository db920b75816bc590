package wekaplugin;

import java.awt.AWTError;
import java.awt.GraphicsEnvironment;
import java.io.IOException;
import weka.gui.explorer.Explorer;

/** The Explorer, for as long as the Python command that opened it lives. */
public final class Launcher {
  private Launcher() {}

  public static void main(String[] files) {
    try {
      GraphicsEnvironment.getLocalGraphicsEnvironment().getDefaultScreenDevice();
    } catch (AWTError | LinkageError | UnsupportedOperationException error) {
      System.err.println("Java cannot open a window: " + error.getMessage());
      System.err.println("It needs a display and, on Linux, the X11 libraries and a font.");
      System.exit(1);
    }
    Job.daemon(Launcher::exitWithParent).start();
    Explorer.main(files);
  }

  private static void exitWithParent() {
    try {
      System.in.read();
    } catch (IOException closed) {
      // That too means that the parent has gone.
    }
    System.exit(0);
  }
}
