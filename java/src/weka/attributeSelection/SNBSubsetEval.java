package weka.attributeSelection;

import java.util.BitSet;
import weka.core.Instances;
import weka.core.WekaException;
import wekaplugin.Papers;
import wekaplugin.PythonEvaluator;
import wekaplugin.Selection;

/** Scores a subset of attributes as Selective Naive Bayes does in its search for the most probable one. */
public class SNBSubsetEval extends PythonEvaluator implements SubsetEvaluator {
  private static final long serialVersionUID = 1L;

  private Selection.Scorer scorer;

  public SNBSubsetEval() {
    super("SNBSubsetEval");
  }

  public static void main(String[] options) {
    runEvaluator(new SNBSubsetEval(), options);
  }

  public String globalInfo() {
    return Papers.about(
        "Scores a subset by the share of the class's code length that naive Bayes saves with it, after paying "
            + "for its size. Use it with SNBSearch, or with any search but Ranker. It takes no instance weights.",
        getTechnicalInformation());
  }

  @Override
  public void buildEvaluator(Instances data) throws Exception {
    scorer = null;
    getCapabilities().testWithFail(data);
    scorer = new Selection.Scorer(settings, data);
  }

  @Override
  public double evaluateSubset(BitSet subset) throws Exception {
    if (scorer == null) {
      throw new WekaException("The evaluator has not been built yet.");
    }
    return scorer.merit(subset);
  }

  @Override
  public void clean() {
    scorer = null;
  }

  @Override
  public String toString() {
    return "\tSelective Naive Bayes: compression of the class, under the " + settings.text("prior") + " prior\n";
  }
}
