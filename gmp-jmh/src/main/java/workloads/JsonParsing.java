package workloads;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.function.LongSupplier;
import java.util.stream.IntStream;

/** Has Jackson read 8 KB of JSON into records. */
public final class JsonParsing implements LongSupplier {
  public record Item(long id, String name, double price, List<String> tags, boolean inStock) {}

  public record Order(List<Item> items) {}

  private final ObjectMapper mapper = new ObjectMapper();
  private final byte[] json;

  public JsonParsing() throws IOException {
    List<Item> items =
        IntStream.range(0, 100)
            .mapToObj(i -> new Item(i * 7_919L, "item " + i, i * 1.25, List.of("a", "bb"), i < 50))
            .toList();
    json = mapper.writeValueAsBytes(new Order(items));
  }

  @Override
  public long getAsLong() {
    try {
      long sum = 0;
      for (Item item : mapper.readValue(json, Order.class).items()) {
        sum += item.id() + item.name().length() + item.tags().size() + (long) item.price();
      }
      return sum;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
