package io.gmp.diag;

import io.gmp.Goroutine.State;
import io.gmp.Lane;
import io.gmp.internal.inspect.Inspector;
import io.gmp.internal.jdk.Log;
import java.lang.management.ManagementFactory;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.management.InstanceAlreadyExistsException;
import javax.management.InstanceNotFoundException;
import javax.management.JMException;
import javax.management.ObjectName;

/** Publishes one scheduler. Only this class needs {@code java.management}. */
final class SchedulerBean implements SchedulerMXBean {
  private static final Set<Inspector> PUBLISHED = new HashSet<>();

  private final Diagnostics diagnostics;

  private SchedulerBean(Diagnostics diagnostics) {
    this.diagnostics = diagnostics;
  }

  static synchronized void register(Diagnostics diagnostics) {
    Inspector inspector = diagnostics.inspector;
    if (PUBLISHED.contains(inspector)) {
      return;
    }
    try {
      ObjectName name = nameOf(inspector.name());
      ManagementFactory.getPlatformMBeanServer()
          .registerMBean(new SchedulerBean(diagnostics), name);
      PUBLISHED.add(inspector);
      if (!inspector.atTermination(() -> unregister(inspector, name))) {
        unregister(inspector, name);
      }
    } catch (InstanceAlreadyExistsException e) {
      throw new IllegalStateException(
          "another scheduler named " + Log.quote(inspector.name()) + " has an MXBean already", e);
    } catch (JMException e) {
      throw new IllegalStateException("cannot register the MXBean", e);
    }
  }

  private static ObjectName nameOf(String scheduler) throws JMException {
    boolean plain = scheduler.matches("[\\w.-]+");
    return new ObjectName(
        "io.gmp:type=Scheduler,name=" + (plain ? scheduler : ObjectName.quote(scheduler)));
  }

  private static synchronized void unregister(Inspector inspector, ObjectName name) {
    PUBLISHED.remove(inspector);
    try {
      ManagementFactory.getPlatformMBeanServer().unregisterMBean(name);
    } catch (InstanceNotFoundException e) {
      // Somebody else has unregistered it.
    } catch (JMException e) {
      inspector.warn("could not unregister its MXBean", e);
    }
  }

  @Override
  public int getMaxProcs() {
    return diagnostics.stats().maxProcs();
  }

  @Override
  public int getIdleProcs() {
    return diagnostics.stats().idleProcs();
  }

  @Override
  public int getThreads() {
    return diagnostics.stats().threads();
  }

  @Override
  public int getGoroutines() {
    return diagnostics.stats().goroutines();
  }

  @Override
  public int getRunnable() {
    return diagnostics.stats().runnable();
  }

  @Override
  public long getSpawns() {
    return diagnostics.stats().spawns();
  }

  @Override
  public long getSteals() {
    return diagnostics.stats().steals();
  }

  @Override
  public long getHandOffs() {
    return diagnostics.stats().handOffs();
  }

  @Override
  public long getPreemptions() {
    return diagnostics.stats().preemptions();
  }

  @Override
  public long getLeaked() {
    return diagnostics.stats().leaked();
  }

  @Override
  public Map<String, Integer> getGoroutinesByState() {
    Stats stats = diagnostics.stats();
    return Stream.of(State.RUNNABLE, State.RUNNING, State.SYSCALL, State.WAITING)
        .collect(Collectors.toMap(State::name, stats::goroutines));
  }

  @Override
  public int[] getQueueLengths() {
    return diagnostics.stats().procs().stream().mapToInt(Stats.Proc::runnable).toArray();
  }

  @Override
  public Map<String, Long> getGoroutinesByLane() {
    return byLane(Lane.Stats::goroutines);
  }

  @Override
  public Map<String, Long> getRunnableByLane() {
    return byLane(Lane.Stats::runnable);
  }

  @Override
  public Map<String, Long> getWaitingByLane() {
    return byLane(Lane.Stats::waiting);
  }

  @Override
  public Map<String, Long> getRejectedByLane() {
    return byLane(Lane.Stats::rejected);
  }

  @Override
  public Map<String, Long> getRunningNanosByLane() {
    return byLane(lane -> lane.runningTime().toNanos());
  }

  private Map<String, Long> byLane(Function<Lane.Stats, Long> figure) {
    return diagnostics.stats().lanes().stream().collect(Collectors.toMap(Lane.Stats::name, figure));
  }

  @Override
  public boolean isRunnableTimeSampled() {
    return diagnostics.inspector.samplesRunnableTime();
  }

  @Override
  public void setRunnableTimeSampled(boolean on) {
    diagnostics.sampleRunnableTime(on);
  }

  @Override
  public long getRunnableTimeMedianNanos() {
    return diagnostics.stats().runnableTime().percentile(50).toNanos();
  }

  @Override
  public long getRunnableTime99thNanos() {
    return diagnostics.stats().runnableTime().percentile(99).toNanos();
  }

  @Override
  public String schedTrace() {
    return diagnostics.schedTrace();
  }

  @Override
  public String groupedDump() {
    return diagnostics.groupedDump();
  }
}
