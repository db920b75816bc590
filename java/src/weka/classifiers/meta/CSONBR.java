package weka.classifiers.meta;

import java.util.Enumeration;
import weka.classifiers.Classifier;
import weka.classifiers.ConditionalDensityEstimator;
import weka.classifiers.IntervalEstimator;
import weka.classifiers.SingleClassifierEnhancer;
import weka.classifiers.bayes.NBR;
import weka.core.Capabilities;
import weka.core.Capabilities.Capability;
import weka.core.Instance;
import weka.core.Instances;
import weka.core.Option;
import weka.core.Randomizable;
import weka.core.TechnicalInformation;
import weka.core.TechnicalInformationHandler;
import weka.core.Utils;
import weka.core.WeightedInstancesHandler;
import wekaplugin.Job;
import wekaplugin.Papers;
import wekaplugin.PythonModel;
import wekaplugin.Settings;
import wekaplugin.Surrogates;
import wekaplugin.Tables;

/**
 * A base learner trained on a few evolved rows. With NBR as the base, Python does all of the work. With any
 * other, Python searches and this JVM trains and scores.
 */
public class CSONBR extends SingleClassifierEnhancer
    implements ConditionalDensityEstimator, IntervalEstimator, Randomizable, TechnicalInformationHandler,
        WeightedInstancesHandler {
  private static final long serialVersionUID = 1L;

  private final Settings settings = new Settings("CSONBR");
  private PythonModel model;
  private Classifier learner;
  private String learnerText;

  public CSONBR() {
    m_Classifier = new NBR();
  }

  public static void main(String[] options) {
    runClassifier(new CSONBR(), options);
  }

  public String globalInfo() {
    return Papers.about(
        "Evolves a few artificial rows on which the base learner best predicts the real ones. The default "
            + "base, NBR, is compiled and quick; with a nominal class, naive Bayes takes its place. Any other "
            + "is trained about 50,000 times at the default settings, and is scored on batches of a long "
            + "table, whatever the sample size.",
        getTechnicalInformation());
  }

  @Override
  public TechnicalInformation getTechnicalInformation() {
    return Papers.surrogates();
  }

  @Override
  public Capabilities getCapabilities() {
    Capabilities result = Tables.accepting(
        new Capabilities(this), Capability.NUMERIC_CLASS, Capability.DATE_CLASS, Capability.NOMINAL_CLASS);
    if (!hasDefaultBase()) {
      result.and(m_Classifier.getCapabilities());
      result.enable(Capability.MISSING_CLASS_VALUES);
      result.setMinimumNumberInstances(1);
    }
    result.enableAllAttributeDependencies();
    result.enableAllClassDependencies();
    return result;
  }

  @Override
  public void buildClassifier(Instances data) throws Exception {
    model = null;
    learner = null;
    getCapabilities().testWithFail(data);
    if (hasDefaultBase()) {
      // -prediction and -no-calibrate can be given to this scheme or to its base.
      NBR base = (NBR) m_Classifier;
      boolean baseWantsMean = base.getPrediction().getSelectedTag().getReadable().equals("mean");
      Settings all = baseWantsMean ? settings.with("prediction", "mean") : settings;
      model = new PythonModel(base.getCalibrate() ? all : all.with("calibrate", "false"), data);
      return;
    }
    Surrogates surrogates = new Surrogates(m_Classifier, data);
    Instances table = surrogates.evolve(settings);
    learner = surrogates.learn(table);
    learnerText = surrogates.describe(table);
  }

  @Override
  public double[] distributionForInstance(Instance row) throws Exception {
    return learner != null ? learner.distributionForInstance(row) : PythonModel.require(model).distribution(row);
  }

  @Override
  public double[][] distributionsForInstances(Instances rows) throws Exception {
    return learner != null ? Job.distributions(learner, rows) : PythonModel.require(model).distributions(rows);
  }

  /** As in PythonClassifier. */
  @Override
  public boolean implementsMoreEfficientBatchPrediction() {
    return !"1".equals(getBatchSize());
  }

  /** A base learner without densities gives a missing value, since Evaluation asks whatever the base is. */
  @Override
  public double logDensity(Instance row, double value) throws Exception {
    if (row.classAttribute().isNominal()) {
      return Math.log(distributionForInstance(row)[(int) value]);
    }
    if (learner instanceof ConditionalDensityEstimator) {
      return ((ConditionalDensityEstimator) learner).logDensity(row, value);
    }
    return learner != null ? Utils.missingValue() : PythonModel.require(model).logDensity(row, value);
  }

  /** As NBR's. Another base learner gives its own, and a missing value if it has none. */
  @Override
  public double[][] predictIntervals(Instance row, double confidenceLevel) throws Exception {
    if (learner instanceof IntervalEstimator) {
      return ((IntervalEstimator) learner).predictIntervals(row, confidenceLevel);
    }
    if (learner != null || row.classAttribute().isNominal()) {
      return new double[][] {{Utils.missingValue(), Utils.missingValue()}};
    }
    return new double[][] {PythonModel.require(model).interval(row, confidenceLevel)};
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
    if (learner != null) {
      return learnerText;
    }
    return model == null ? "CSONBR: no model has been built yet." : model.toString();
  }

  @Override
  protected String defaultClassifierString() {
    return NBR.class.getName();
  }

  private boolean hasDefaultBase() {
    return m_Classifier.getClass() == NBR.class;
  }
}
