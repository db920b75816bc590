package wekaplugin.scoring;

import java.lang.ref.SoftReference;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import weka.core.Instance;

/** Gaussian kernel estimates, as model/densities/kernels.py, which has the formulas. */
final class Kernels implements Term {
  private static final double FARTHEST = 1000;
  private static final int LATTICE_STEPS = 1200;
  private static final double LOG_HEADROOM = 345;
  private static final int LABELS_KEPT = 2000;
  private static final int FEW_TARGETS = 20;

  private final Part saved;
  private final int column;
  private final double[] nodes;
  private final double[] xs;
  private final double low;
  private final double span;
  private final double width;
  private final boolean snapped;
  // A wide model's tables would not all fit in memory, so the collector may drop them.
  private volatile SoftReference<Tables> kept = new SoftReference<>(null);

  /** `nodes` are the outcomes, on the scale of the estimate. */
  Kernels(Part saved, int column, double[] nodes) {
    this.saved = saved;
    this.column = column;
    this.nodes = nodes;
    xs = saved.part("pairs").numbers("x");
    low = saved.number("low");
    span = saved.number("span");
    width = saved.number("x_width");
    snapped = saved.number("snapped") != 0;
  }

  static Term ofLabels(Part saved, int column, double[] nodes) {
    double[] codes = saved.ascending("codes");
    List<Part> densities = saved.parts("densities");
    double[][] kept = new double[densities.size()][];
    double[] logTotal = new double[nodes.length];
    Arrays.fill(logTotal, Double.NEGATIVE_INFINITY);
    for (int label = 0; label < kept.length; label++) {
      double[] logs = logSums(densities.get(label), nodes);
      Arrays.setAll(logTotal, node -> Numbers.logSumExp(new double[] {logTotal[node], logs[node]}));
      // All labels by all nodes could take gigabytes, and an estimate from few targets is quick to make again.
      kept[label] = label < LABELS_KEPT || densities.get(label).numbers("y").length > FEW_TARGETS ? logs : null;
    }
    return (totals, row) -> {
      int found = Arrays.binarySearch(codes, row.value(column) + 0.0);
      if (found >= 0) {
        Numbers.add(totals, 1, kept[found] != null ? kept[found] : logSums(densities.get(found), nodes), 0);
        Numbers.add(totals, -1, logTotal, 0);
      }
    };
  }

  /** Of a "target density", at each node. */
  static double[] logSums(Part density, double[] nodes) {
    double[] ys = density.numbers("y");
    double width = density.number("width");
    double floor = density.number("floor");
    double[] heights = Arrays.stream(density.numbers("counts", ys.length)).map(n -> Math.log(n / width)).toArray();
    return Arrays.stream(nodes).map(node -> {
      double[] logs = logKernels(node, ys, width, floor);
      Numbers.add(logs, 1, heights, 0);
      return Numbers.logSumExp(logs);
    }).toArray();
  }

  @Override
  public void addTo(double[] totals, Instance row) {
    if (row.isMissing(column)) {
      return;
    }
    Tables tables = kept.get();
    if (tables == null) {
      tables = new Tables();
      kept = new SoftReference<>(tables);
    }
    double x = Numbers.clip((row.value(column) - low) / span, 0.5 - FARTHEST, 0.5 + FARTHEST);
    Numbers.add(totals, 1, tables.logs(snapped ? Math.rint(x * LATTICE_STEPS) / LATTICE_STEPS : x), 0);
  }

  private static double[] logKernels(double x, double[] centres, double width, double floor) {
    double[] logs = new double[centres.length];
    for (int k = 0; k < logs.length; k++) {
      double z = (x - centres[k]) / width;
      logs[k] = Math.max(-0.5 * z * z, floor);
    }
    return logs;
  }

  /** In place: exp, scaled so that the largest is e to the headroom. */
  private static double[] relativeExp(double[] logs) {
    double peak = Numbers.max(logs);
    for (int k = 0; k < logs.length; k++) {
      logs[k] = Math.exp(Math.max(logs[k] - peak + LOG_HEADROOM, -LOG_HEADROOM));
    }
    return logs;
  }

  private final class Tables {
    private final double[][] shares = new double[xs.length][nodes.length];
    private final Map<Double, double[]> known = new ConcurrentHashMap<>();

    Tables() {
      Part pairs = saved.part("pairs");
      double[] ys = pairs.numbers("y");
      double[] counts = pairs.numbers("counts");
      int[] xIndex = pairs.indices("x_index", xs.length);
      int[] yIndex = pairs.indices("y_index", ys.length);
      for (int node = 0; node < nodes.length; node++) {
        double[] kernels = relativeExp(logKernels(nodes[node], ys, saved.number("y_width"), saved.number("floor")));
        double total = 0;
        for (int cell = 0; cell < counts.length; cell++) {
          double mass = counts[cell] * kernels[yIndex[cell]];
          shares[xIndex[cell]][node] += mass;
          total += mass;
        }
        total *= Math.exp(-LOG_HEADROOM);
        for (double[] own : shares) {
          own[node] /= total;
        }
      }
    }

    /** Values recur, on a lattice above all, and a large estimate is dear to mix. */
    double[] logs(double x) {
      boolean isKept = known.size() <= (snapped ? LATTICE_STEPS : xs.length);
      return isKept ? known.computeIfAbsent(x, this::mix) : known.containsKey(x) ? known.get(x) : mix(x);
    }

    private double[] mix(double x) {
      double[] kernels = relativeExp(logKernels(x, xs, width, Double.NEGATIVE_INFINITY));
      double[] sums = new double[nodes.length];
      for (int k = 0; k < kernels.length; k++) {
        double kernel = kernels[k];
        double[] own = shares[k];
        for (int node = 0; node < sums.length; node++) { // written out, since the compiler then vectorises it
          sums[node] += kernel * own[node];
        }
      }
      Arrays.setAll(sums, node -> Math.log(sums[node]) - 2 * LOG_HEADROOM);
      return sums;
    }
  }
}
