package wekaplugin;

import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import weka.classifiers.Classifier;
import weka.classifiers.Evaluation;
import weka.core.BatchPredictor;
import weka.core.DenseInstance;
import weka.core.Instances;

/** WEKA's long calls on a thread of their own, so that a Python caller can wait and still see Ctrl-C. */
public final class Job<T> {
  private final FutureTask<T> task;

  private Job(Callable<T> work) {
    task = new FutureTask<>(work);
    daemon(task).start();
  }

  public static Job<Classifier> build(Classifier classifier, Instances train) {
    return new Job<>(() -> {
      classifier.buildClassifier(train);
      return classifier;
    });
  }

  public static Job<double[][]> predict(Classifier classifier, Instances test) {
    return new Job<>(() -> distributions(classifier, withoutClass(test)));
  }

  /** The RMSE of WEKA's cross-validation. */
  public static Job<Double> crossValidate(Classifier classifier, Instances data, int folds, int seed) {
    return new Job<>(() -> {
      Evaluation evaluation = new Evaluation(data);
      evaluation.crossValidateModel(classifier, data, folds, new Random(seed));
      return evaluation.rootMeanSquaredError();
    });
  }

  /** The result, or null if it takes longer. It throws what the work threw. */
  public T await(long milliseconds) throws Throwable {
    try {
      return task.get(milliseconds, TimeUnit.MILLISECONDS);
    } catch (TimeoutException unfinished) {
      return null;
    } catch (ExecutionException failure) {
      throw failure.getCause();
    }
  }

  public void cancel() {
    task.cancel(true);
  }

  /** Any classifier's predictions, in one batch if that is quicker. */
  public static double[][] distributions(Classifier classifier, Instances rows) throws Exception {
    if (classifier instanceof BatchPredictor
        && ((BatchPredictor) classifier).implementsMoreEfficientBatchPrediction()) {
      return ((BatchPredictor) classifier).distributionsForInstances(rows);
    }
    double[][] result = new double[rows.size()][];
    for (int i = 0; i < result.length; i++) {
      result[i] = classifier.distributionForInstance(rows.get(i));
    }
    return result;
  }

  /** In one call, since a call from Python for each row costs more than a small fit. */
  public static void addRows(Instances data, double[][] cells, double[] weights) {
    for (int i = 0; i < cells.length; i++) {
      data.add(new DenseInstance(weights[i], cells[i]));
    }
  }

  static Instances withoutClass(Instances data) {
    Instances copy = new Instances(data);
    copy.forEach(row -> row.setClassMissing());
    return copy;
  }

  static Thread daemon(Runnable work) {
    Thread thread = new Thread(work, "wekaplugin");
    thread.setDaemon(true);
    return thread;
  }
}
