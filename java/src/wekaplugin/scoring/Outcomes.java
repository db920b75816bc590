package wekaplugin.scoring;

/** All that is read from a row's totals. */
interface Outcomes {
  /** Densities and quantiles are read from the `fine` outcomes. */
  static Outcomes of(Part prior, boolean fine) {
    return prior.has("steps") || prior.has("quantiles") ? new Link(prior) : new Posterior(prior, fine);
  }

  /** The totals before any term. */
  double[] base();

  double point(double[] totals, boolean mode);

  double logDensity(double[] totals, double y);

  double[] quantiles(double[] totals, double... levels);

  default double[] probabilities(double[] totals) {
    throw new IllegalArgumentException("its prior has no classes");
  }

  /** The nodes on the scale of the model's kernel estimates. */
  default double[] scaled() {
    throw new IllegalArgumentException("its prior is no kernel estimate");
  }
}
