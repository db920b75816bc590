package wekaplugin.scoring;

import java.text.Normalizer;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import weka.core.Instance;

/** The points of a text, as model/words.py. What a word is follows data/schema/words.py. */
final class Words implements Term {
  private static final String ALONE =
      "!?%$\\xa2-\\xa5\\u20a0-\\u20cf\\u2600-\\u27bf\\u3041-\\u30ff\\u3400-\\u9fff\\x{1f300}-\\x{1faff}";
  private static final Pattern WORD = Pattern.compile("[" + ALONE + "]|[\\p{L}\\p{M}\\p{N}&&[^" + ALONE + "]]+");

  private final int column;
  private final Map<String, Integer> lines = new HashMap<>();
  private final double[] points;

  Words(Part saved, int column, int totals) {
    this.column = column;
    List<String> words = saved.texts("words");
    words.forEach(word -> lines.put(word, lines.size()));
    Part.require(lines.size() == words.size(), "it lists a word twice");
    points = saved.numbers("points", (words.size() + 2L) * totals);
  }

  @Override
  public void addTo(double[] totals, Instance row) {
    int anyText = lines.size();
    BitSet found = new BitSet();
    String previous = null;
    Matcher matcher = WORD.matcher(row.isMissing(column) ? "" : folded(row.stringValue(column)));
    while (matcher.find()) {
      String word = matcher.group();
      found.set(lines.getOrDefault(word, anyText));
      if (previous != null) {
        found.set(lines.getOrDefault(previous + " " + word, anyText));
      }
      previous = word;
    }
    found.set(previous == null ? anyText + 1 : anyText);
    found.stream().forEach(line -> Numbers.add(totals, 1, points, line * totals.length));
  }

  private static String folded(String text) {
    String composed = Normalizer.normalize(text, Normalizer.Form.NFC).replace('\u0130', 'i');
    return composed.toLowerCase(Locale.ROOT).replace('\u03c2', '\u03c3').replace("\ufe0f", "");
  }
}
