package wekaplugin;

import java.io.Serializable;
import java.util.Arrays;
import java.util.BitSet;
import java.util.UUID;
import weka.core.Instances;
import weka.core.WekaException;

/** What the attribute selection classes ask of Python. Attributes are counted as in the Instances. */
public final class Selection {
  private Selection() {}

  /** Each attribute's merit; the class has none. */
  public static double[] merits(Settings settings, Instances data) throws WekaException, InterruptedException {
    return Call.run("job", settings.job("rank", data)).numbers(0);
  }

  /** The outcome of the parsimonious procedure. */
  public static final class Choice {
    public final int[] attributes;
    public final String description;

    public Choice(Settings search, String prior, Instances data) throws WekaException, InterruptedException {
      Call.Reply reply = Call.run("job", search.job("select", data, "-prior", prior));
      attributes = reply.integers(0);
      description = reply.text(1) + reply.text(2);
    }
  }

  /** Scores subsets. Python prepares the rows at the first, and again only if it has lost them. */
  public static final class Scorer implements Serializable {
    private static final long serialVersionUID = 1L;

    private final String key = UUID.randomUUID().toString();
    private final String[] options;
    private final Instances data;

    public Scorer(Settings settings, Instances data) {
      options = settings.words();
      this.data = new Instances(data);
    }

    public double merit(BitSet subset) throws WekaException, InterruptedException {
      int[] attributes = subset.stream().toArray();
      Call.Reply reply = Call.run("score", key, attributes);
      if (reply.kind.equals("unknown model")) {
        reply = Call.run("score", key, attributes,
            Arrays.asList("SNBSubsetEval", "merit", Arrays.asList(options), Tables.training(data)));
      }
      return reply.numbers(0)[0];
    }
  }
}
