package io.gmp.internal.weave;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import fixture.Races;
import io.gmp.sim.Simulation;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.invoke.MethodHandleProxies;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.Callable;
import org.junit.jupiter.api.Assertions;
import org.junit.jupiter.api.Test;

/** A simulation switches woven code at its safe points. */
class WovenSimulationTest {
  @Test
  void aRaceThatSpansACallIsFoundOnlyInWovenCode() throws Exception {
    Simulation.explore(200, Races::lostUpdate);
    Callable<?> lostUpdate = woven("lostUpdate", void.class);
    var thrown =
        assertThrows(IllegalStateException.class, () -> Simulation.explore(200, lostUpdate::call));
    String report = thrown.getSuppressed()[0].getMessage();
    assertTrue(report.contains("was switched out at fixture.Races.sum(Races.java:"), report);
  }

  @Test
  void synchronizedMendsIt() throws Exception {
    Simulation.explore(200, woven("synchronizedUpdate", void.class)::call);
  }

  @Test
  void aRunIsTheSameWhetherOrNotItInitialisesAClass() throws Exception {
    Set<Object> distinct = new HashSet<>();
    for (int seed = 0; seed < 20; seed++) {
      Callable<?> interleaving = woven("interleaving", String.class);
      List<Object> logs = new ArrayList<>();
      Simulation.run(seed, () -> logs.add(interleaving.call()));
      Simulation.run(seed, () -> logs.add(interleaving.call()));
      assertEquals(logs.get(0), logs.get(1));
      distinct.addAll(logs);
    }
    assertTrue(distinct.size() > 5, distinct::toString);
  }

  /** Returns a method of a new, woven copy of {@link Races}. */
  private static Callable<?> woven(String name, Class<?> result) throws Exception {
    Class<?> races = new WeavingLoader().loadClass(Races.class.getName());
    return MethodHandleProxies.asInterfaceInstance(
        Callable.class,
        MethodHandles.publicLookup().findStatic(races, name, MethodType.methodType(result)));
  }

  private static final class WeavingLoader extends ClassLoader {
    private final Weaver weaver = new Weaver(PackageFilter.parse("fixture"), Assertions::fail);

    WeavingLoader() {
      super(Races.class.getClassLoader());
    }

    @Override
    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
      if (!weaver.selects(name)) {
        return super.loadClass(name, resolve);
      }
      try (var in = getResourceAsStream(name.replace('.', '/') + ".class")) {
        byte[] plain = in.readAllBytes();
        byte[] bytes = Objects.requireNonNullElse(weaver.weave(name, plain), plain);
        return defineClass(name, bytes, 0, bytes.length);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }
}
