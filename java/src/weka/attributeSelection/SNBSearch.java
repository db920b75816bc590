package weka.attributeSelection;

import java.util.Collections;
import java.util.Enumeration;
import weka.core.Instances;
import weka.core.Option;
import weka.core.OptionHandler;
import weka.core.SelectedTag;
import weka.core.TechnicalInformation;
import weka.core.TechnicalInformationHandler;
import weka.core.Utils;
import weka.core.WekaException;
import wekaplugin.Papers;
import wekaplugin.Selection;
import wekaplugin.Settings;

/** The parsimonious procedure: wekaplugin's SNBSelector. */
public class SNBSearch extends ASSearch implements OptionHandler, TechnicalInformationHandler {
  private static final long serialVersionUID = 1L;

  private final Settings settings = new Settings("SNBSearch");
  private String description = "Parsimonious selection: no search has been made yet.";

  public String globalInfo() {
    return Papers.about(
        "Starts from the most probable subset, and keeps removing the attribute without which naive Bayes has "
            + "the highest AUC. Use it with SNBSubsetEval.",
        getTechnicalInformation());
  }

  @Override
  public TechnicalInformation getTechnicalInformation() {
    return Papers.selection();
  }

  @Override
  public int[] search(ASEvaluation evaluator, Instances data) throws Exception {
    if (!(evaluator instanceof SNBSubsetEval)) {
      throw new WekaException(
          "SNBSearch needs SNBSubsetEval as its evaluator, not " + evaluator.getClass().getSimpleName() + ".");
    }
    String prior = ((SNBSubsetEval) evaluator).getPrior().getSelectedTag().getReadable();
    Selection.Choice choice = new Selection.Choice(settings, prior, data);
    description = choice.description;
    return choice.attributes;
  }

  @Override
  public Enumeration<Option> listOptions() {
    return settings.list(Collections.emptyEnumeration());
  }

  @Override
  public void setOptions(String[] options) throws Exception {
    settings.parse(options);
    Utils.checkForRemainingOptions(options);
  }

  @Override
  public String[] getOptions() {
    return settings.words();
  }

  @Override
  public String getRevision() {
    return Settings.VERSION;
  }

  @Override
  public String toString() {
    return "\t" + description.replace("\n", "\n\t") + "\n";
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

  public int getMaxAttributes() {
    return settings.integer("N");
  }

  public void setMaxAttributes(int value) {
    settings.set("N", value);
  }

  public String maxAttributesTipText() {
    return settings.tip("N");
  }

  public boolean getFill() {
    return settings.isOn("fill");
  }

  public void setFill(boolean value) {
    settings.set("fill", value);
  }

  public String fillTipText() {
    return settings.tip("fill");
  }

  public int getFreeSize() {
    return settings.integer("free-size");
  }

  public void setFreeSize(int value) {
    settings.set("free-size", value);
  }

  public String freeSizeTipText() {
    return settings.tip("free-size");
  }

  public double getPenaltyScale() {
    return settings.number("penalty-scale");
  }

  public void setPenaltyScale(double value) {
    settings.set("penalty-scale", value);
  }

  public String penaltyScaleTipText() {
    return settings.tip("penalty-scale");
  }

  public int getSeed() {
    return settings.integer("S");
  }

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
