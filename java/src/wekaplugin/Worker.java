package wekaplugin;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.BufferedReader;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import weka.core.WekaException;

/**
 * The one Python process of this JVM. It runs any number of calls at once, and exits when its standard input
 * closes, which it does however the JVM ends. If it dies, its calls fail and the next call starts another.
 */
final class Worker {
  private static final String GREETING = "wekaplugin worker ";
  private static final long START_SECONDS = Long.getLong("wekaplugin.startSeconds", 120);
  private static final long CANCEL_MILLISECONDS = 1500;
  private static final int LINES_KEPT = 12;
  private static final ScheduledExecutorService TIMER =
      Executors.newSingleThreadScheduledExecutor(Job::daemon);

  /** Guards the current worker, and the calls and state of each. */
  private static final Object LOCK = new Object();

  private static Worker current;

  private final Interpreter python;
  private final Process process;
  private final DataOutputStream requests;
  private final ExecutorService writer = Executors.newSingleThreadExecutor(Job::daemon);
  private final Thread errorReader = Job.daemon(this::readErrors);
  private final Deque<String> lastErrors = new ArrayDeque<>();
  private final Map<Integer, Call> calls = new HashMap<>();
  private final Set<Integer> cancelled = new HashSet<>();
  private int lastId;
  private volatile boolean hasGreeted;

  private Worker(Interpreter python) throws IOException {
    this.python = python;
    // -P keeps a file such as random.py, in WEKA's folder, from hiding the module of that name.
    ProcessBuilder command = new ProcessBuilder(python.path, "-P", "-m", "wekaplugin.bridge.worker");
    command.environment().put("PYTHONIOENCODING", "utf-8"); // as readErrors expects, on Windows too
    process = command.start();
    requests = new DataOutputStream(new BufferedOutputStream(process.getOutputStream(), 1 << 16));
  }

  static Call open() throws WekaException {
    synchronized (LOCK) {
      if (current == null || !current.process.isAlive()) {
        current = start();
      }
      Call call = new Call(current, ++current.lastId);
      current.calls.put(call.id, call);
      return call;
    }
  }

  private static Worker start() throws WekaException {
    Interpreter python = Interpreter.find();
    Worker worker;
    try {
      worker = new Worker(python);
    } catch (IOException error) {
      throw new WekaException(python.complaint("is missing or cannot be run"), error);
    }
    worker.errorReader.start();
    Job.daemon(worker::readReplies).start();
    TIMER.schedule(worker::endIfSilent, START_SECONDS, TimeUnit.SECONDS);
    return worker;
  }

  void send(int id, List<?> message) {
    synchronized (LOCK) {
      if (!writer.isShutdown()) {
        writer.execute(() -> write(id, message));
      }
    }
  }

  void cancel(Call call) {
    synchronized (LOCK) {
      if (calls.remove(call.id) != null) {
        cancelled.add(call.id);
        send(call.id, Arrays.asList("cancel"));
        TIMER.schedule(() -> endIfStuck(call.id), CANCEL_MILLISECONDS, TimeUnit.MILLISECONDS);
      }
    }
  }

  private void write(int id, List<?> message) {
    try {
      requests.writeInt(id);
      Wire.write(requests, message);
      requests.flush();
    } catch (IOException closed) {
      // The process has ended, and readReplies says why.
    }
  }

  private void readReplies() {
    DataInputStream in = new DataInputStream(new BufferedInputStream(process.getInputStream(), 1 << 16));
    try {
      String version = readGreeting(in);
      if (!version.equals(Settings.VERSION)) {
        end(python.complaint("has wekaplugin " + version + ", but this package is " + Settings.VERSION));
        return;
      }
      hasGreeted = true;
      while (true) {
        deliver(in.readInt(), new Call.Reply((List<?>) Wire.read(in)));
      }
    } catch (IOException | RuntimeException closed) {
      end(obituary());
    } catch (OutOfMemoryError error) {
      end("Java ran out of memory while it read from Python. Start WEKA with a larger -Xmx.");
    }
  }

  /** The version in the worker's first line. Start-up scripts may print anything before it. */
  private static String readGreeting(DataInputStream in) throws IOException {
    StringBuilder line = new StringBuilder();
    while (true) {
      char next = (char) in.readUnsignedByte();
      if (next != '\n') {
        line.append(next);
      } else if (line.indexOf(GREETING) == 0) {
        return line.substring(GREETING.length()).trim();
      } else {
        line.setLength(0);
      }
    }
  }

  private void deliver(int id, Call.Reply reply) {
    synchronized (LOCK) {
      Call call = calls.get(id);
      if (reply.isLast()) {
        calls.remove(id);
        cancelled.remove(id);
      }
      if (call != null) {
        call.deliver(reply);
      }
    }
  }

  private void readErrors() {
    try (BufferedReader in =
        new BufferedReader(new InputStreamReader(process.getErrorStream(), StandardCharsets.UTF_8))) {
      for (String line = in.readLine(); line != null; line = in.readLine()) {
        synchronized (LOCK) {
          lastErrors.addLast(line);
          if (lastErrors.size() > LINES_KEPT) {
            lastErrors.removeFirst();
          }
        }
      }
    } catch (IOException closed) {
      // There is nothing more to keep.
    }
  }

  private String obituary() {
    String status = "";
    try {
      errorReader.join(500);
      status = process.waitFor(500, TimeUnit.MILLISECONDS) ? " with status " + process.exitValue() : "";
    } catch (InterruptedException interrupted) {
      Thread.currentThread().interrupt();
    }
    String message = hasGreeted
        ? "The Python worker died" + status + ", perhaps for lack of memory. Run the scheme again, which "
            + "starts a new worker; if that dies too, try fewer rows or slots."
        : python.complaint("could not start wekaplugin");
    synchronized (LOCK) {
      return lastErrors.isEmpty() ? message : message + "\nPython said:\n" + String.join("\n", lastErrors);
    }
  }

  private void endIfSilent() {
    if (!hasGreeted) {
      end(python.complaint("did not answer within " + START_SECONDS + " seconds"));
    }
  }

  /** Compiled code may not notice a cancellation. Killing ends it, once no other call would suffer. */
  private void endIfStuck(int id) {
    synchronized (LOCK) {
      if (cancelled.contains(id) && calls.isEmpty()) {
        end("Stopped.");
      } else if (cancelled.contains(id)) {
        TIMER.schedule(() -> endIfStuck(id), CANCEL_MILLISECONDS, TimeUnit.MILLISECONDS);
      }
    }
  }

  private void end(String message) {
    synchronized (LOCK) {
      if (current == this) {
        current = null;
      }
      calls.values().forEach(call -> call.deliver(new Call.Reply(Arrays.asList("error", message))));
      calls.clear();
      cancelled.clear();
      writer.shutdownNow();
    }
    process.destroyForcibly();
  }
}
