package wekaplugin;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import weka.core.Attribute;
import weka.core.Capabilities;
import weka.core.Capabilities.Capability;
import weka.core.Instance;
import weka.core.Instances;
import weka.core.SparseInstance;
import weka.core.UnsupportedAttributeTypeException;

/** Instances in the form that the worker reads. */
public final class Tables {
  private Tables() {}

  /** Narrows capabilities to the data that the worker takes, with one of these kinds of class. */
  public static Capabilities accepting(Capabilities result, Capability... classKinds) {
    result.disableAll();
    result.enable(Capability.NUMERIC_ATTRIBUTES);
    result.enable(Capability.NOMINAL_ATTRIBUTES);
    result.enable(Capability.DATE_ATTRIBUTES);
    result.enable(Capability.MISSING_VALUES);
    result.enable(Capability.MISSING_CLASS_VALUES);
    for (Capability kind : classKinds) {
      result.enable(kind);
    }
    return result;
  }

  /** The attributes, the class index, the cells and the weights. */
  static List<Object> training(Instances data) throws UnsupportedAttributeTypeException {
    return training(data, false);
  }

  static List<Object> training(Instances data, boolean takesText) throws UnsupportedAttributeTypeException {
    List<Object> header = new ArrayList<>();
    for (int j = 0; j < data.numAttributes(); j++) {
      header.add(describe(data.attribute(j), takesText));
    }
    double[] weights = data.stream().mapToDouble(Instance::weight).toArray();
    return Arrays.asList(header, new int[] {data.classIndex()}, cells(data, data.numAttributes()), weights);
  }

  /** The shape, then the cells: row by row, or compressed if any row is sparse. */
  private static List<Object> cells(List<Instance> rows, int width) {
    int[] shape = {rows.size(), width};
    if (rows.stream().anyMatch(row -> row instanceof SparseInstance)) {
      return compressed(shape, rows);
    }
    double[] values = new double[Math.multiplyExact(rows.size(), width)];
    for (int i = 0; i < rows.size(); i++) {
      System.arraycopy(rows.get(i).toDoubleArray(), 0, values, i * width, width);
    }
    return Arrays.asList(shape, values);
  }

  private static List<Object> compressed(int[] shape, List<Instance> rows) {
    int[] starts = new int[rows.size() + 1];
    for (int i = 0; i < rows.size(); i++) {
      starts[i + 1] = Math.addExact(starts[i], rows.get(i).numValues());
    }
    double[] values = new double[starts[rows.size()]];
    int[] columns = new int[values.length];
    for (int i = 0; i < rows.size(); i++) {
      Instance row = rows.get(i);
      for (int k = 0; k < row.numValues(); k++) {
        values[starts[i] + k] = row.valueSparse(k);
        columns[starts[i] + k] = row.index(k);
      }
    }
    return Arrays.asList(shape, values, columns, starts);
  }

  private static List<Object> describe(Attribute attribute, boolean takesText)
      throws UnsupportedAttributeTypeException {
    if ((attribute.isString() && !takesText) || attribute.isRelationValued()) {
      throw new UnsupportedAttributeTypeException(
          "Cannot handle attribute '" + attribute.name() + "'; remove it, or filter it first.");
    }
    List<Object> labels = new ArrayList<>();
    for (int k = 0; k < attribute.numValues(); k++) {
      labels.add(attribute.value(k));
    }
    return Arrays.asList(attribute.name(), Attribute.typeToString(attribute), labels);
  }
}
