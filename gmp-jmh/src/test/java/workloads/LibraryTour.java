package workloads;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.base.Splitter;
import com.google.common.cache.CacheBuilder;
import com.google.common.cache.CacheLoader;
import com.google.common.cache.LoadingCache;
import com.google.common.collect.Collections2;
import com.google.common.collect.ImmutableSortedSet;
import com.google.common.collect.Iterables;
import com.google.common.collect.MinMaxPriorityQueue;
import com.google.common.collect.TreeMultiset;
import com.google.common.graph.GraphBuilder;
import com.google.common.graph.Graphs;
import com.google.common.graph.MutableGraph;
import com.google.common.hash.Hashing;
import com.google.common.io.BaseEncoding;
import com.google.common.math.BigIntegerMath;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;

/** Runs work through many corners of Guava and Jackson, and returns all the results as JSON. */
public final class LibraryTour implements Callable<String> {
  private final ObjectMapper mapper = new ObjectMapper();
  private final LoadingCache<Integer, String> cache =
      CacheBuilder.newBuilder()
          .maximumSize(100)
          .build(CacheLoader.from((Integer n) -> BigIntegerMath.factorial(n).toString()));

  @Override
  public String call() throws Exception {
    List<Integer> numbers = IntStream.range(0, 300).map(i -> i * 7_919 % 211).boxed().toList();
    String text = mapper.writeValueAsString(numbers.stream().map(cache::getUnchecked).toList());
    MutableGraph<Integer> graph = GraphBuilder.directed().allowsSelfLoops(true).build();
    numbers.forEach(n -> graph.putEdge(n % 40, n * n % 40));

    var results = new LinkedHashMap<String, Object>();
    results.put("tree", mapper.readTree(text));
    results.put("records", new JsonParsing().getAsLong());
    results.put("pieces", Splitter.on('7').omitEmptyStrings().splitToList(text).size());
    results.put("hash", Hashing.murmur3_128().hashString(text, UTF_8).toString());
    results.put("base32", BaseEncoding.base32().encode(text.getBytes(UTF_8), 0, 500));
    results.put("sorted", ImmutableSortedSet.copyOf(numbers));
    results.put("counts", TreeMultiset.create(numbers).toString());
    results.put("largest", MinMaxPriorityQueue.create(numbers).pollLast());
    results.put("last", Iterables.getLast(Collections2.orderedPermutations(numbers.subList(0, 6))));
    results.put("reachable", ImmutableSortedSet.copyOf(Graphs.reachableNodes(graph, 3)));
    return mapper.writerWithDefaultPrettyPrinter().writeValueAsString(results);
  }
}
