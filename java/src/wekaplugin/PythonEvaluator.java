package wekaplugin;

import java.util.Collections;
import java.util.Enumeration;
import weka.attributeSelection.ASEvaluation;
import weka.core.Capabilities;
import weka.core.Capabilities.Capability;
import weka.core.Option;
import weka.core.OptionHandler;
import weka.core.TechnicalInformation;
import weka.core.TechnicalInformationHandler;

/** What the two Selective Naive Bayes evaluators share. In early WEKA 3.8, ASEvaluation has no options. */
public abstract class PythonEvaluator extends ASEvaluation implements OptionHandler, TechnicalInformationHandler {
  private static final long serialVersionUID = 1L;

  protected final Settings settings;

  protected PythonEvaluator(String scheme) {
    settings = new Settings(scheme);
  }

  @Override
  public TechnicalInformation getTechnicalInformation() {
    return Papers.selection();
  }

  @Override
  public Capabilities getCapabilities() {
    return Tables.accepting(super.getCapabilities(), Capability.NOMINAL_CLASS);
  }

  @Override
  public Enumeration<Option> listOptions() {
    return settings.list(Collections.emptyEnumeration());
  }

  @Override
  public void setOptions(String[] options) throws Exception {
    settings.parse(options);
  }

  @Override
  public String[] getOptions() {
    return settings.words();
  }

  @Override
  public String getRevision() {
    return Settings.VERSION;
  }
}
