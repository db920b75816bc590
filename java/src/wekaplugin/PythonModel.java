package wekaplugin;

import java.io.Serializable;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import weka.core.Instance;
import weka.core.Instances;
import weka.core.WekaException;

/** A model that Python fitted. It holds the whole saved model, so any later worker can predict from it. */
public final class PythonModel implements Serializable {
  private static final long serialVersionUID = 1L;

  private final Instances header;
  private final String key;
  private final String savedModel;
  private final String notices;
  private String description;

  public PythonModel(Settings settings, Instances data) throws WekaException, InterruptedException {
    Call.Reply reply = Call.run("fit", settings.scheme, Arrays.asList(settings.words()), Tables.training(data));
    header = new Instances(data, 0);
    key = reply.text(0);
    savedModel = reply.text(1);
    notices = reply.text(2);
  }

  /** The model of a scheme that may not have been built. */
  public static PythonModel require(PythonModel model) throws WekaException {
    if (model == null) {
      throw new WekaException("No model has been built yet.");
    }
    return model;
  }

  public double[][] distributions(List<Instance> rows) throws WekaException, InterruptedException {
    double[] flat = ask("predict", rows);
    int width = header.numClasses();
    double[][] result = new double[rows.size()][];
    Arrays.setAll(result, i -> Arrays.copyOfRange(flat, i * width, (i + 1) * width));
    return result;
  }

  public double[] distribution(Instance row) throws WekaException, InterruptedException {
    return ask("predict", Collections.singletonList(row));
  }

  public double logDensity(Instance row, double value) throws WekaException, InterruptedException {
    return ask("log density", Collections.singletonList(row), value)[0];
  }

  public double[] interval(Instance row, double coverage) throws WekaException, InterruptedException {
    return ask("interval", Collections.singletonList(row), coverage);
  }

  /** Python writes the text on demand: that can take longer than the fit, and most folds are never shown. */
  @Override
  public String toString() {
    try {
      if (description == null) {
        description = call("describe", key).text(0);
      }
      return description + notices;
    } catch (WekaException failure) {
      return "The model cannot be shown. " + failure.getMessage();
    } catch (InterruptedException stopped) {
      Thread.currentThread().interrupt();
      return "Stopped before the model could be shown.";
    }
  }

  private double[] ask(String question, List<Instance> rows, double... arguments)
      throws WekaException, InterruptedException {
    if (rows.isEmpty()) {
      return new double[0];
    }
    if (rows.get(0).numAttributes() != header.numAttributes()) {
      throw new WekaException("The model has " + header.numAttributes() + " attributes, but these rows have "
          + rows.get(0).numAttributes() + ".");
    }
    return call("ask", key, question, Tables.cells(rows, header.numAttributes()), arguments).numbers(0);
  }

  /** A worker that lacks the model is asked again, with the model at the request's end. */
  private Call.Reply call(Object... request) throws WekaException, InterruptedException {
    Call.Reply reply = Call.run(request);
    if (!reply.kind.equals("unknown model")) {
      return reply;
    }
    Object[] longer = Arrays.copyOf(request, request.length + 1);
    longer[request.length] = Arrays.asList(savedModel, Tables.training(header));
    return Call.run(longer);
  }
}
