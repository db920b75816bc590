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
    return Call.run("rank", Arrays.asList(settings.words()), Tables.training(data)).numbers(0);
  }

  /** The outcome of the parsimonious procedure. */
  public static final class Choice {
    public final int[] attributes;
    public final String description;

    public Choice(Settings search, String prior, Instances data) throws WekaException, InterruptedException {
      Call.Reply reply = Call.run("select", Arrays.asList(search.words()), prior, Tables.training(data));
      attributes = reply.integers(0);
      description = reply.text(1);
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
      Call.Reply reply = Call.run("merit", key, attributes);
      if (reply.kind.equals("unknown model")) {
        reply = Call.run("merit", key, attributes, Arrays.asList(Arrays.asList(options), Tables.training(data)));
      }
      return reply.numbers(0)[0];
    }
  }
}
