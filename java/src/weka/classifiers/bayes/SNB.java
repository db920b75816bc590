package weka.classifiers.bayes;

import weka.core.Capabilities;
import weka.core.Capabilities.Capability;
import weka.core.Randomizable;
import weka.core.SelectedTag;
import weka.core.TechnicalInformation;
import wekaplugin.Papers;
import wekaplugin.PythonClassifier;
import wekaplugin.Tables;

/** Selective Naive Bayes: wekaplugin's SNBClassifier. */
public class SNB extends PythonClassifier implements Randomizable {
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
            + "class, and gives it a weight from 0 to 1. It takes no instance weights.",
        getTechnicalInformation());
  }

  @Override
  public TechnicalInformation getTechnicalInformation() {
    return Papers.selection();
  }

  @Override
  public Capabilities getCapabilities() {
    return Tables.accepting(super.getCapabilities(), Capability.NOMINAL_CLASS);
  }

  public SelectedTag getMethod() {
    return settings.choice("method");
  }

  public void setMethod(SelectedTag value) {
    settings.set("method", value);
  }

  public String methodTipText() {
    return settings.tip("method");
  }

  public SelectedTag getPrior() {
    return settings.choice("prior");
  }

  public void setPrior(SelectedTag value) {
    settings.set("prior", value);
  }

  public String priorTipText() {
    return settings.tip("prior");
  }

  public int getMaxAttributes() {
    return settings.integer("N");
  }

  public void setMaxAttributes(int value) {
    settings.set("N", value);
  }

  public String maxAttributesTipText() {
    return settings.tip("N");
  }

  @Override
  public int getSeed() {
    return settings.integer("S");
  }

  @Override
  public void setSeed(int value) {
    settings.set("S", value);
  }

  public String seedTipText() {
    return settings.tip("S");
  }

  public int getNumExecutionSlots() {
    return settings.integer("num-slots");
  }

  public void setNumExecutionSlots(int value) {
    settings.set("num-slots", value);
  }

  public String numExecutionSlotsTipText() {
    return settings.tip("num-slots");
  }
}
