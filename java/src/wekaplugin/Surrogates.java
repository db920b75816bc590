package wekaplugin;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import weka.classifiers.Classifier;
import weka.core.DenseInstance;
import weka.core.Instance;
import weka.core.Instances;
import weka.core.SerializedObject;
import weka.core.WekaException;

/** Artificial training rows for a WEKA classifier. Python's swarm proposes tables, and this JVM scores them. */
public final class Surrogates {
  private final SerializedObject base;
  private final Instances train;
  private final Instances questions;
  // Dividing by a power of two is exact, and keeps the squares of a tiny class from underflow.
  private final double unit;
  private boolean hasScored;
  private String rowsText;

  public Surrogates(Classifier base, Instances data) throws Exception {
    this.base = new SerializedObject(base);
    train = new Instances(data);
    train.deleteWithMissingClass();
    questions = Job.withoutClass(train);
    double largest = train.stream().mapToDouble(row -> Math.abs(row.classValue())).max().orElse(0);
    unit = largest > 0 ? Math.scalb(1.0, Math.getExponent(largest)) : 1;
  }

  /** The table on which the base learner best predicts the training rows. */
  public Instances evolve(Settings settings) throws Exception {
    int slots = settings.integer("num-slots");
    int cores = Runtime.getRuntime().availableProcessors();
    int threads = slots > 0 ? slots : Math.max(1, cores + Math.min(0, slots + 1));
    ExecutorService pool = Executors.newFixedThreadPool(threads, Job::daemon);
    try (Call call = Worker.open()) {
      Call.Reply reply = call.ask("job", settings.job("evolve", train));
      while (!reply.isLast()) {
        reply = call.ask("fitness", score(tables(reply), reply.integers(2), pool));
      }
      rowsText = reply.text(2);
      return tables(reply).get(0);
    } finally {
      pool.shutdownNow();
    }
  }

  /** The base learner, trained on a table. */
  public Classifier learn(Instances table) throws Exception {
    Classifier classifier = (Classifier) base.getObject();
    classifier.buildClassifier(table);
    return classifier;
  }

  /**
   * The RMSE on the training rows, as WEKA's Evaluation has it, except that a row left unclassified makes it
   * infinite: the swarm would otherwise learn to leave out the hard rows. `asked` are the rows without a class.
   */
  private double error(Classifier classifier, Instances rows, Instances asked) throws Exception {
    double[][] predicted = Job.distributions(classifier, asked);
    boolean isNominal = train.classAttribute().isNominal();
    double sum = 0;
    for (int i = 0; i < predicted.length; i++) {
      Instance row = rows.get(i);
      if (isNominal && Arrays.stream(predicted[i]).sum() == 0) {
        return Double.POSITIVE_INFINITY;
      }
      for (int k = 0; k < predicted[i].length; k++) {
        double actual = isNominal ? (k == row.classValue() ? 1 : 0) : row.classValue();
        double error = (predicted[i][k] - actual) / unit;
        sum += row.weight() * error * error;
      }
    }
    return Double.isNaN(sum)
        ? Double.POSITIVE_INFINITY
        : unit * Math.sqrt(sum / train.numClasses() / rows.sumOfWeights());
  }

  /** The rows, and the model made of them. It trains one of its own, since predicting changes an IBk. */
  public String describe(Instances table) throws Exception {
    Classifier classifier = learn(table);
    return String.format(Locale.ROOT, "%s, fitted on %d artificial rows (training RMSE %.4g)\n\n%s\n\n%s",
        classifier.getClass().getSimpleName(), table.size(), error(classifier, train, questions), rowsText, classifier);
  }

  /** A table that the learner refuses is merely a bad one, unless it refuses all of the first swarm. */
  private double[] score(List<Instances> tables, int[] batch, ExecutorService pool) throws Exception {
    Instances rows = batch.length == 0 ? train : unweighted(batch);
    Instances asked = batch.length == 0 ? questions : Job.withoutClass(rows);
    List<Callable<Double>> tasks = new ArrayList<>();
    tables.forEach(table -> tasks.add(() -> error(learn(table), rows, asked)));
    List<Future<Double>> results = pool.invokeAll(tasks);
    double[] errors = new double[tables.size()];
    Throwable refusal = null;
    for (int i = 0; i < errors.length; i++) {
      try {
        errors[i] = results.get(i).get();
        hasScored = true;
      } catch (ExecutionException failure) {
        if (failure.getCause() instanceof Error) {
          throw (Error) failure.getCause();
        }
        errors[i] = Double.POSITIVE_INFINITY;
        refusal = failure.getCause();
      }
    }
    if (!hasScored && refusal != null) {
      throw new WekaException("The base learner cannot be trained on " + tables.get(0).size()
          + " artificial rows (-n): " + refusal.getMessage(), refusal);
    }
    return errors;
  }

  /** A batch was drawn by weight, so its rows count equally. */
  private Instances unweighted(int[] batch) {
    Instances rows = new Instances(train, batch.length);
    for (int position : batch) {
      rows.add(train.get(position));
      rows.lastInstance().setWeight(1);
    }
    return rows;
  }

  /** A reply holds the numbers of tables and rows, and then the cells. */
  private List<Instances> tables(Call.Reply reply) {
    int count = reply.integers(0)[0];
    int rows = reply.integers(0)[1];
    int width = train.numAttributes();
    double[] cells = reply.numbers(1);
    List<Instances> result = new ArrayList<>();
    for (int start = 0; result.size() < count; ) {
      Instances table = new Instances(train, rows);
      for (; table.size() < rows; start += width) {
        table.add(new DenseInstance(1, Arrays.copyOfRange(cells, start, start + width)));
      }
      result.add(table);
    }
    return result;
  }
}
