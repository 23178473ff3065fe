package io.gmp.bench.harness;

import io.gmp.bench.harness.Table.Better;
import java.lang.reflect.InvocationTargetException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** One contender's turn at an {@link Experiment}. A figure that is recorded again is averaged. */
public final class Trial {
  private final String setting;
  private final Duration duration;
  private final List<String> samples = new ArrayList<>();

  private Trial(String setting, Duration duration) {
    this.setting = setting;
    this.duration = duration;
  }

  /** The threads that the contender may use. The default schedulers have that many already. */
  public int procs() {
    return Jvm.procs();
  }

  /** One of {@link Experiment#settings}. */
  public String setting() {
    return setting;
  }

  /** About how long the whole trial should take. */
  public Duration duration() {
    return duration;
  }

  /** Records a sample of something of which less is better. */
  public void cost(String name, String unit, double value) {
    add(name, unit, Better.LOWER, value);
  }

  /** Records a sample of something of which more is better. */
  public void rate(String name, String unit, double value) {
    add(name, unit, Better.HIGHER, value);
  }

  /** Records a sample that is shown without a ratio. */
  public void note(String name, String unit, double value) {
    add(name, unit, Better.NEITHER, value);
  }

  /** A command for another JVM with this class path and the common flags: a client or a server. */
  public ProcessBuilder java(Class<?> main, String... args) {
    return Jvm.command(Jvm.flags(procs()), main.getName(), List.of(args));
  }

  /** A command for another JVM with the common flags, and no class path but what it names. */
  public ProcessBuilder java(List<String> args) {
    return Jvm.command(Jvm.flags(procs()), args);
  }

  private synchronized void add(String name, String unit, Better better, double value) {
    samples.add(String.join("\t", name, unit, better.name(), String.valueOf(value)));
  }

  /** The entry point of a trial's JVM: {@code CLASS CONTENDER SETTING DURATION RESULT_FILE}. */
  static void main(String[] args) throws Exception {
    var trial = new Trial(args[2], Duration.parse(args[3]));
    Class<?> type = Class.forName(args[0]);
    int status = 0;
    try {
      type.getMethod(args[1], Trial.class).invoke(type.getConstructor().newInstance(), trial);
      Files.write(Path.of(args[4]), trial.samples);
    } catch (InvocationTargetException e) {
      e.getTargetException().printStackTrace();
      status = 1;
    }
    ProcessHandle.current().descendants().forEach(ProcessHandle::destroyForcibly);
    // Halting also ends whatever threads the contender left running.
    Runtime.getRuntime().halt(status);
  }
}
