package wekaplugin;

import java.util.Enumeration;
import weka.classifiers.AbstractClassifier;
import weka.core.Capabilities;
import weka.core.Capabilities.Capability;
import weka.core.Instance;
import weka.core.Instances;
import weka.core.Option;
import weka.core.TechnicalInformationHandler;
import weka.core.UnsupportedAttributeTypeException;
import weka.core.Utils;
import weka.core.WekaException;

/** A classifier that is one of wekaplugin's Python estimators. */
public abstract class PythonClassifier extends AbstractClassifier implements TechnicalInformationHandler {
  private static final long serialVersionUID = 1L;

  protected final Settings settings;
  private PythonModel model;

  protected PythonClassifier(String scheme) {
    settings = new Settings(scheme);
  }

  @Override
  public void buildClassifier(Instances data) throws Exception {
    model = null;
    try {
      getCapabilities().testWithFail(data);
    } catch (UnsupportedAttributeTypeException refused) {
      if (settings.offersText() && refused.getMessage().contains("string attributes")) {
        throw new UnsupportedAttributeTypeException(refused.getMessage() + " Name them in -text to use their words.");
      }
      throw refused;
    }
    model = new PythonModel(settings, data);
  }

  /** Those of a scheme with these kinds of class. It takes string attributes once -text names any. */
  protected Capabilities capabilities(Capability... classKinds) {
    Capabilities result = Tables.accepting(super.getCapabilities(), classKinds);
    if (settings.namesText()) {
      result.enable(Capability.STRING_ATTRIBUTES);
    }
    return result;
  }

  @Override
  public double[] distributionForInstance(Instance row) throws Exception {
    return model().distribution(row);
  }

  @Override
  public double[][] distributionsForInstances(Instances rows) throws Exception {
    return model().distributions(rows);
  }

  /** WEKA's Evaluation scores densities and intervals only row by row, so a batch size of 1 asks for that. */
  @Override
  public boolean implementsMoreEfficientBatchPrediction() {
    return !"1".equals(getBatchSize());
  }

  @Override
  public Enumeration<Option> listOptions() {
    return settings.list(super.listOptions());
  }

  @Override
  public void setOptions(String[] options) throws Exception {
    settings.parse(options);
    super.setOptions(options);
    Utils.checkForRemainingOptions(options);
  }

  @Override
  public String[] getOptions() {
    return settings.words(super.getOptions());
  }

  @Override
  public String getRevision() {
    return Settings.VERSION;
  }

  @Override
  public String toString() {
    return model == null ? settings.scheme + ": no model has been built yet." : model.toString();
  }

  protected PythonModel model() throws WekaException {
    return PythonModel.require(model);
  }
}
