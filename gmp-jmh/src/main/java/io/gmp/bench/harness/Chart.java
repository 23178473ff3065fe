package io.gmp.bench.harness;

import java.util.Locale;
import java.util.Map;
import java.util.SequencedMap;

/** Draws gmp's lead over each peer as SVG: a bar to the right is a win, on a logarithmic scale. */
final class Chart {
  private static final int WIDTH = 720;
  private static final int ROW = 17;
  private static final int TOP = 56;
  private static final int PEERS_END_AT = 300;
  private static final int LEVEL_AT = 440;
  private static final int PIXELS_A_DOUBLING = 45;

  // The scale, in doublings. A longer bar is cut off, and its label tells the rest.
  private static final int LEAST = -2;
  private static final int MOST = 5;

  private final StringBuilder rows = new StringBuilder();
  private int y = TOP;

  /** Adds a group of bars for each table, by its title. */
  void addAll(SequencedMap<String, Table> tables) {
    tables.forEach(
        (title, table) -> {
          Map<String, Estimate> leads = table.leads();
          if (!leads.isEmpty()) {
            int comma = title.indexOf(',');
            rows.append(text(12, y, "start", "bold", title.substring(0, comma)));
            rows.append(text(12, y + ROW, "start", "normal", title.substring(comma + 2)));
            int below = y + 2 * ROW;
            leads.forEach(this::addBar);
            y = Math.max(y, below) + ROW / 2;
          }
        });
  }

  private void addBar(String peer, Estimate lead) {
    int end = position(lead.mean());
    rows.append(text(PEERS_END_AT, y, "end", "normal", peer));
    rows.append(
        format(
            "<rect x='%d' y='%d' width='%d' height='11' fill='%s'/>%n",
            Math.min(end, LEVEL_AT),
            y - 10,
            Math.max(1, Math.abs(end - LEVEL_AT)),
            end < LEVEL_AT ? "#e08a2e" : "#00a0c6"));
    rows.append(text(Math.max(end, LEVEL_AT) + 6, y, "start", "normal", lead.toString()));
    y += ROW;
  }

  private static int position(double lead) {
    double doublings = Math.clamp(Math.log(lead) / Math.log(2), LEAST, MOST - 1);
    return LEVEL_AT + (int) Math.round(doublings * PIXELS_A_DOUBLING);
  }

  String svg(String caption) {
    var svg = new StringBuilder();
    svg.append(
        format(
            "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d'"
                + " font-family='sans-serif' font-size='12' fill='#222'>%n"
                + "<rect width='100%%' height='100%%' fill='white'/>%n",
            WIDTH, y));
    svg.append(text(12, 18, "start", "bold", caption));
    for (int doublings = LEAST; doublings < MOST; doublings++) {
      int x = LEVEL_AT + doublings * PIXELS_A_DOUBLING;
      String label = doublings < 0 ? "1/" + (1 << -doublings) : String.valueOf(1 << doublings);
      svg.append(text(x, TOP - 20, "middle", "normal", label));
      svg.append(
          format(
              "<path d='M%d %dV%d' stroke='%s'/>%n",
              x, TOP - 16, y - ROW, doublings == 0 ? "#222" : "#e6e6e6"));
    }
    return svg.append(rows).append("</svg>\n").toString();
  }

  private static String text(int x, int y, String anchor, String weight, String content) {
    return format(
        "<text x='%d' y='%d' text-anchor='%s' font-weight='%s'>%s</text>%n",
        x,
        y,
        anchor,
        weight,
        content.replace("&", "&amp;").replace("<", "&lt;").replace("+-", "±"));
  }

  @SuppressWarnings("AnnotateFormatMethod")
  private static String format(String template, Object... values) {
    return String.format(Locale.ROOT, template, values);
  }
}
