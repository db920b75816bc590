package weka.classifiers.bayes;

import weka.core.Capabilities;
import weka.core.Capabilities.Capability;
import weka.core.Randomizable;
import weka.core.TechnicalInformation;
import weka.core.WeightedInstancesHandler;
import wekaplugin.Papers;
import wekaplugin.PythonClassifier;

/** A points model for classes: wekaplugin's PooledNBClassifier. */
public class PooledNB extends PythonClassifier implements Randomizable, WeightedInstancesHandler {
  private static final long serialVersionUID = 1L;

  public PooledNB() {
    super("PooledNB");
  }

  public static void main(String[] options) {
    runClassifier(new PooledNB(), options);
  }

  public String globalInfo() {
    return Papers.about(
        "A model that is read like naive Bayes, but whose points are fitted together: each attribute, and a "
            + "few pairs, add points, and the total gives the probability. It has nothing to tune. Only the "
            + "ratios of instance weights count.",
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
