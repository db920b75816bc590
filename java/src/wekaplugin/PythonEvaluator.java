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
import weka.core.Utils;

/** What the two Selective Naive Bayes evaluators share. In early WEKA 3.8, ASEvaluation has no options. */
public abstract class PythonEvaluator extends ASEvaluation implements OptionHandler, TechnicalInformationHandler {
  private static final long serialVersionUID = 1L;
  private static final String UNCHECKED = "do-not-check-capabilities";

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
    Option unchecked = new Option(
        "\tIf set, the evaluator's capabilities are not checked before it is built.", UNCHECKED, 0, "-" + UNCHECKED);
    return settings.list(Collections.enumeration(Collections.singleton(unchecked)));
  }

  @Override
  public void setOptions(String[] options) throws Exception {
    settings.parse(options);
    setDoNotCheckCapabilities(Utils.getFlag(UNCHECKED, options));
  }

  @Override
  public String[] getOptions() {
    return getDoNotCheckCapabilities() ? settings.words("-" + UNCHECKED) : settings.words();
  }

  @Override
  public String getRevision() {
    return Settings.VERSION;
  }
}
