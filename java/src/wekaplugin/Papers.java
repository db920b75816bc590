package wekaplugin;

import weka.core.TechnicalInformation;
import weka.core.TechnicalInformation.Field;
import weka.core.TechnicalInformation.Type;

/** The papers behind the schemes. */
public final class Papers {
  private Papers() {}

  public static TechnicalInformation regression() {
    return article(
        "Eibe Frank and Leonard Trigg and Geoffrey Holmes and Ian H. Witten",
        "Naive Bayes for regression", "2000", "Machine Learning", "41", "5-25");
  }

  public static TechnicalInformation surrogates() {
    TechnicalInformation result = work(
        Type.MISC, "Michael Mayo and Eibe Frank",
        "Improving naive Bayes for regression with optimised artificial surrogate data", "2018");
    result.add(regression());
    return result;
  }

  public static TechnicalInformation selection() {
    TechnicalInformation result = work(Type.MISC, "Marc Boull\u00e9", "Parsimonious naive Bayes", "2014");
    result.add(article(
        "Marc Boull\u00e9", "Compression-based averaging of selective naive Bayes classifiers", "2007",
        "Journal of Machine Learning Research", "8", "1659-1685"));
    return result;
  }

  /** A scheme's globalInfo. */
  public static String about(String summary, TechnicalInformation papers) {
    return summary + "\n\nFor more information, see:\n\n" + papers;
  }

  private static TechnicalInformation article(
      String authors, String title, String year, String journal, String volume, String pages) {
    TechnicalInformation result = work(Type.ARTICLE, authors, title, year);
    result.setValue(Field.JOURNAL, journal);
    result.setValue(Field.VOLUME, volume);
    result.setValue(Field.PAGES, pages);
    return result;
  }

  private static TechnicalInformation work(Type type, String authors, String title, String year) {
    TechnicalInformation result = new TechnicalInformation(type);
    result.setValue(Field.AUTHOR, authors);
    result.setValue(Field.TITLE, title);
    result.setValue(Field.YEAR, year);
    return result;
  }
}
