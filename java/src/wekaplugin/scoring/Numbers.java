package wekaplugin.scoring;

/** The few functions of numpy that scoring needs. */
final class Numbers {
  private Numbers() {}

  static double clip(double x, double low, double high) {
    return Math.min(Math.max(x, low), high);
  }

  static int argmax(double[] values) {
    int best = 0;
    for (int i = 1; i < values.length; i++) {
      best = values[i] > values[best] ? i : best;
    }
    return best;
  }

  static double max(double[] values) {
    return values[argmax(values)];
  }

  static double logSumExp(double[] values) {
    double peak = max(values);
    double sum = 0;
    for (double value : values) {
      sum += Math.exp(value - peak);
    }
    return Math.log(sum) + peak;
  }

  /** How many of the sorted values lie below x. Arrays.binarySearch would tell 0 from -0. */
  static int countBelow(double[] sorted, double x) {
    int low = 0;
    for (int high = sorted.length; low < high; ) {
      int middle = (low + high) >>> 1;
      if (sorted[middle] < x) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  /** Where x lies among two nodes or more: 2.5 is halfway from the third to the fourth. Beyond an end is on it. */
  static double place(double[] nodes, double x) {
    int left = Math.max(Math.min(countBelow(nodes, x), nodes.length - 1) - 1, 0);
    return left + clip((x - nodes[left]) / (nodes[left + 1] - nodes[left]), 0, 1);
  }

  /** The value at such a place, on the straight line between its neighbours. */
  static double at(double[] values, double place) {
    int left = (int) place;
    return place == left ? values[left] : values[left] + (place - left) * (values[left + 1] - values[left]);
  }

  /** Adds `share` times as many of `values`, from `start` on, as `sums` holds. */
  static void add(double[] sums, double share, double[] values, int start) {
    for (int i = 0; i < sums.length; i++) {
      sums[i] += share * values[start + i];
    }
  }
}
