package wekaplugin;

import java.io.IOException;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import weka.core.Instance;
import weka.core.Instances;
import weka.core.WekaException;
import wekaplugin.scoring.Scorer;

/** A model that Python fitted. Java scores it, and once it is saved it prints itself with no Python too. */
public final class PythonModel implements Serializable {
  private static final long serialVersionUID = 1L;

  private final Instances header;
  private final String key;
  private final String savedModel;
  private final String notices;
  private String description;
  /** The scorer's input. A file of release 0.1 lacks it, so the worker makes it from `savedModel`. */
  private Serializable tables;
  private transient volatile Scorer scorer;

  public PythonModel(Settings settings, Instances data) throws WekaException, InterruptedException {
    List<Object> rows = Tables.training(data, settings.namesText());
    Call.Reply reply = Call.run("fit", settings.scheme, Arrays.asList(settings.words()), rows);
    header = data.stringFreeStructure();
    key = reply.text(0);
    savedModel = reply.text(1);
    notices = reply.text(2);
    tables = reply.value(3);
  }

  /** The model of a scheme that may not have been built. */
  public static PythonModel require(PythonModel model) throws WekaException {
    if (model == null) {
      throw new WekaException("No model has been built yet.");
    }
    return model;
  }

  public double[][] distributions(List<Instance> rows) throws WekaException, InterruptedException {
    return scorer().distributions(rows);
  }

  public double[] distribution(Instance row) throws WekaException, InterruptedException {
    return distributions(Collections.singletonList(row))[0];
  }

  public double logDensity(Instance row, double value) throws WekaException, InterruptedException {
    return scorer().logDensity(row, value);
  }

  public double[] interval(Instance row, double coverage) throws WekaException, InterruptedException {
    return scorer().interval(row, coverage);
  }

  /** Python writes the text on demand: that can take longer than the fit, and most folds are never shown. */
  @Override
  public String toString() {
    try {
      if (description == null) {
        description = ask("describe").text(0);
      }
      return description + notices;
    } catch (WekaException failure) {
      return "The model cannot be shown. " + failure.getMessage();
    } catch (InterruptedException stopped) {
      Thread.currentThread().interrupt();
      return "Stopped before the model could be shown.";
    }
  }

  private Scorer scorer() throws WekaException, InterruptedException {
    if (scorer == null) {
      if (tables == null) {
        tables = ask("tables").value(0);
      }
      scorer = Scorer.of(tables, header);
    }
    return scorer;
  }

  /** A file takes all that Python has to say along. If Python has gone, the model is still worth saving. */
  private void writeObject(ObjectOutputStream out) throws IOException {
    toString();
    try {
      scorer();
    } catch (WekaException failure) {
      // The next use asks again, and reports it.
    } catch (InterruptedException stopped) {
      Thread.currentThread().interrupt();
    }
    out.defaultWriteObject();
  }

  /** A worker that lacks the model is asked again, with the model at the request's end. */
  private Call.Reply ask(String question) throws WekaException, InterruptedException {
    Call.Reply reply = Call.run(question, key);
    boolean isKnown = !reply.kind.equals("unknown model");
    return isKnown ? reply : Call.run(question, key, Arrays.asList(savedModel, Tables.training(header, true)));
  }
}
