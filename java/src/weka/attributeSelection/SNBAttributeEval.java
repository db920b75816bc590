package weka.attributeSelection;

import weka.core.Instances;
import weka.core.WekaException;
import wekaplugin.Papers;
import wekaplugin.PythonEvaluator;
import wekaplugin.Selection;

/** Ranks attributes by their Weight or Level in wekaplugin's SNBClassifier. */
public class SNBAttributeEval extends PythonEvaluator implements AttributeEvaluator {
  private static final long serialVersionUID = 1L;

  private double[] merits;

  public SNBAttributeEval() {
    super("SNBAttributeEval");
  }

  public static void main(String[] options) {
    runEvaluator(new SNBAttributeEval(), options);
  }

  public String globalInfo() {
    return Papers.about(
        "Scores each attribute by its Weight in Selective Naive Bayes, which is low for a redundant one, or "
            + "by its Level: what it tells of the class on its own. Use it with Ranker. It takes no instance "
            + "weights.",
        getTechnicalInformation());
  }

  @Override
  public void buildEvaluator(Instances data) throws Exception {
    merits = null;
    getCapabilities().testWithFail(data);
    merits = Selection.merits(settings, data);
  }

  @Override
  public double evaluateAttribute(int attribute) throws Exception {
    if (merits == null) {
      throw new WekaException("The evaluator has not been built yet.");
    }
    return merits[attribute];
  }

  @Override
  public String toString() {
    return "\tSelective Naive Bayes: each attribute's " + settings.text("measure") + "\n";
  }
}
