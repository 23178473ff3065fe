package io.gmp.internal.inspect.web;

import com.sun.net.httpserver.Headers;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

/** Keeps out other web sites, which can reach loopback through the user's browser. */
final class Origins {
  /** Any port, since a tunnel may lead here from another. */
  private static final Pattern LOOPBACK =
      Pattern.compile("(localhost|127\\.0\\.0\\.1|\\[::1])(:\\d{1,5})?", Pattern.CASE_INSENSITIVE);

  /** The page itself, and an address that the user typed. */
  private static final Set<String> OWN_SITES = Set.of("same-origin", "none");

  private Origins() {}

  static void check(Headers headers, String path) throws Refusal {
    // A site that points its own name at loopback could read the replies. It cannot change Host.
    List<String> hosts = headers.getOrDefault("Host", List.of());
    if (hosts.size() != 1 || !LOOPBACK.matcher(hosts.getFirst()).matches()) {
      throw new Refusal(Reply.FORBIDDEN, "Host must be localhost, 127.0.0.1 or [::1]");
    }
    // Another site cannot read replies, but could start a collection or a profile. It may only link
    // to the page.
    String origin = headers.getFirst("Origin");
    String site = headers.getFirst("Sec-Fetch-Site");
    if ((origin != null && !origin.equalsIgnoreCase("http://" + hosts.getFirst()))
        || (site != null && !OWN_SITES.contains(site) && !path.equals(Routes.PAGE))) {
      throw new Refusal(Reply.FORBIDDEN, "requests from other sites are refused");
    }
  }
}
