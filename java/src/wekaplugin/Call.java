package wekaplugin;

import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import weka.core.WekaException;

/**
 * One job in the worker. Its thread waits on a queue, never on a pipe, so the Explorer's Stop button reaches
 * it. Closing an unfinished call cancels the job.
 */
final class Call implements AutoCloseable {
  /** A message from the worker: "done", "fitness", "unknown model" or "error", and its values. */
  static final class Reply {
    final String kind;
    private final List<?> values;

    Reply(List<?> message) {
      kind = (String) message.get(0);
      values = message.subList(1, message.size());
    }

    boolean isLast() {
      return !kind.equals("fitness");
    }

    Serializable value(int index) {
      return (Serializable) values.get(index);
    }

    String text(int index) {
      return (String) values.get(index);
    }

    double[] numbers(int index) {
      return (double[]) values.get(index);
    }

    int[] integers(int index) {
      return (int[]) values.get(index);
    }
  }

  final int id;
  private final Worker worker;
  private final BlockingQueue<Reply> replies = new LinkedBlockingQueue<>();

  Call(Worker worker, int id) {
    this.worker = worker;
    this.id = id;
  }

  /** Runs a job that has one reply. */
  static Reply run(Object... request) throws WekaException, InterruptedException {
    try (Call call = Worker.open()) {
      return call.ask(request);
    }
  }

  Reply ask(Object... message) throws WekaException, InterruptedException {
    worker.send(id, Arrays.asList(message));
    Reply reply;
    try {
      reply = replies.take();
    } catch (InterruptedException stopped) {
      throw new InterruptedException("Stopped before the model was ready."); // the Explorer shows the text
    }
    if (reply.kind.equals("error")) {
      throw new WekaException(reply.text(0));
    }
    return reply;
  }

  void deliver(Reply reply) {
    replies.add(reply);
  }

  @Override
  public void close() {
    worker.cancel(this);
  }
}
