package weka.classifiers.bayes;

import weka.core.Capabilities;
import weka.core.Capabilities.Capability;
import weka.core.Randomizable;
import weka.core.TechnicalInformation;
import weka.core.WeightedInstancesHandler;
import wekaplugin.Papers;
import wekaplugin.PythonClassifier;

/** Selective Naive Bayes: wekaplugin's SNBClassifier. */
public class SNB extends PythonClassifier implements Randomizable, WeightedInstancesHandler {
  private static final long serialVersionUID = 1L;

  public SNB() {
    super("SNB");
  }

  public static void main(String[] options) {
    runClassifier(new SNB(), options);
  }

  public String globalInfo() {
    return Papers.about(
        "Selective Naive Bayes. It cuts each attribute into the intervals or groups that best explain the "
            + "class, and gives it a weight from 0 to 1. An instance weight counts as so many rows.",
        getTechnicalInformation());
  }

  @Override
  public TechnicalInformation getTechnicalInformation() {
    return Papers.selection();
  }

  @Override
  public Capabilities getCapabilities() {
    return capabilities(Capability.NOMINAL_CLASS);
  }
}
