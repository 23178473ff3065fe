import io.gmp.Go;
import io.gmp.context.Context;
import io.gmp.sync.ErrGroup;

void fetch(String page) throws IOException, InterruptedException {
  if (page.equals("missing")) throw new FileNotFoundException(page);
  Go.sleep(page.equals("slow") ? Duration.ofHours(1) : Duration.ofMillis(10));
}

/** Fetches two pages at a time. The first failure interrupts the rest, and is thrown. */
void main() throws InterruptedException {
  try (var group = ErrGroup.of(Context.background(), 2)) {
    for (var page : List.of("home", "slow", "news", "missing")) group.spawn(() -> fetch(page));
    group.await();
  } catch (CompletionException e) {
    IO.println(e.getCause());
  }
}

// Output:
// java.io.FileNotFoundException: missing
