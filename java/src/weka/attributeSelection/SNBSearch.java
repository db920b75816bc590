package weka.attributeSelection;

import java.util.Collections;
import java.util.Enumeration;
import weka.core.Instances;
import weka.core.Option;
import weka.core.OptionHandler;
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
}
