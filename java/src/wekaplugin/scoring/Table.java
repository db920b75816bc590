package wekaplugin.scoring;

import java.util.Arrays;
import java.util.function.DoubleUnaryOperator;
import java.util.function.IntToDoubleFunction;
import weka.core.Instance;

/** A lookup along knots, steps or labels, as model/tables.py. */
final class Table implements Term {
  private final int[] columns;
  private final Axis[] axes;
  private final double[] points;

  Table(Part saved, int[] columns, int totals) {
    this.columns = columns;
    axes = saved.parts("axes").stream().map(Table::axis).toArray(Axis[]::new);
    Part.require(axes.length == columns.length, "a table's axes do not fit its attributes");
    points = saved.numbers("points", Arrays.stream(axes).mapToLong(a -> a.lines).reduce(totals, Math::multiplyExact));
  }

  @Override
  public void addTo(double[] totals, Instance row) {
    add(totals, row::value, 0, 0, 1);
  }

  /** Of a table with one total. */
  double read(IntToDoubleFunction row) {
    double[] total = {0};
    add(total, row, 0, 0, 1);
    return total[0];
  }

  /** `line` and `share` are what the axes before this one have picked. */
  private void add(double[] totals, IntToDoubleFunction row, int axis, int line, double share) {
    if (axis == axes.length) {
      Numbers.add(totals, share, points, line * totals.length);
      return;
    }
    double x = row.applyAsDouble(columns[axis]);
    double place = Double.isNaN(x) ? axes[axis].lines - 1 : axes[axis].place.applyAsDouble(x);
    int left = line * axes[axis].lines + (int) place;
    double ahead = place - (int) place;
    add(totals, row, axis + 1, left, share * (1 - ahead));
    if (ahead > 0) {
      add(totals, row, axis + 1, left + 1, share * ahead);
    }
  }

  private static Axis axis(Part saved) {
    switch (saved.text("kind")) {
      case "knots":
        double[] knots = saved.ascending("values");
        return scale(saved, knots.length, x -> Numbers.place(knots, x));
      case "steps":
        double[] cuts = saved.ascending("cuts");
        return scale(saved, cuts.length + 1, x -> Numbers.countBelow(cuts, x));
      case "labels":
        double[] codes = saved.ascending("codes");
        int[] groups = saved.indices("groups", 1 << 30);
        int other = Arrays.stream(groups).max().orElse(-1) + 1;
        return new Axis(other + 2, x -> {
          int found = Arrays.binarySearch(codes, x + 0.0);
          return found < 0 ? other : groups[found];
        });
      default:
        throw saved.unknownKind();
    }
  }

  /** After so many `known` lines come those of the special codes, which ascend. */
  private static Axis scale(Part saved, int known, DoubleUnaryOperator place) {
    double[] special = saved.has("special") ? saved.ascending("special") : new double[0];
    return new Axis(known + special.length + 1, x -> {
      int found = Arrays.binarySearch(special, x + 0.0);
      return found < 0 ? place.applyAsDouble(x) : known + found;
    });
  }

  /** The place of a known value is its line, with a fraction if it lies between two. */
  private static final class Axis {
    final int lines;
    final DoubleUnaryOperator place;

    Axis(int lines, DoubleUnaryOperator place) {
      this.lines = lines;
      this.place = place;
    }
  }
}
