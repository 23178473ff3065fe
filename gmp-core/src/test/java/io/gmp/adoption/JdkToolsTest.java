package io.gmp.adoption;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.sun.jdi.Bootstrap;
import com.sun.jdi.Location;
import com.sun.jdi.StackFrame;
import com.sun.jdi.ThreadReference;
import com.sun.jdi.VirtualMachine;
import com.sun.jdi.connect.LaunchingConnector;
import com.sun.jdi.event.BreakpointEvent;
import com.sun.jdi.event.ClassPrepareEvent;
import com.sun.jdi.event.Event;
import com.sun.jdi.event.EventSet;
import com.sun.jdi.event.StepEvent;
import com.sun.jdi.request.EventRequest;
import com.sun.jdi.request.EventRequestManager;
import com.sun.jdi.request.StepRequest;
import io.gmp.Body;
import io.gmp.Go;
import io.gmp.testing.Await;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordingFile;
import org.junit.jupiter.api.Test;

/** The JDK's tools see an adopted thread as they see any virtual thread. */
final class JdkToolsTest {
  @Test
  void jcmdAndFlightRecorder() throws Exception {
    Adopting.assertAllPass(Checks.class, "-Xlog:jfr*=off");
  }

  static final class Checks {
    public static void jcmdDumpsTheThreadAndDescribesTheScheduler() throws Exception {
      CountDownLatch end = new CountDownLatch(1);
      Thread thread = Thread.ofVirtual().name("order-7").start((Body) end::await);
      Await.until(() -> thread.getState() == Thread.State.WAITING);
      Path file = Files.createTempFile("gmp", ".txt");
      jcmd("Thread.dump_to_file", "-overwrite", file.toString());
      String dump = Files.readString(file);
      Files.delete(file);
      assertTrue(dump.matches("(?s).*\"order-7\" virtual[^#]*CountDownLatch.await.*"), dump);
      if (Runtime.version().feature() >= 25) { // JDK 21 has no such command.
        String scheduler = jcmd("Thread.vthread_scheduler");
        assertTrue(scheduler.contains("gmp scheduler \"gmp\" [parallelism = 2"), scheduler);
      }
      end.countDown();
    }

    private static String jcmd(String... words) throws Exception {
      List<String> command = new ArrayList<>();
      command.add(Path.of(System.getProperty("java.home"), "bin", "jcmd").toString());
      command.add(String.valueOf(ProcessHandle.current().pid()));
      command.addAll(List.of(words));
      Process jcmd = new ProcessBuilder(command).redirectErrorStream(true).start();
      String output = String.join("\n", jcmd.inputReader().lines().toList());
      assertEquals(0, jcmd.waitFor(), output);
      return output;
    }

    public static void flightRecorderFollowsTheThreadThroughItsLife() throws Exception {
      List<String> life =
          List.of("jdk.VirtualThreadStart", "jdk.ThreadSleep", "jdk.VirtualThreadEnd");
      Path file = Files.createTempFile("gmp", ".jfr");
      try (Recording recording = new Recording()) {
        life.forEach(recording::enable);
        recording.start();
        Thread.ofVirtual().name("order-8").start((Body) () -> Thread.sleep(1)).join();
        recording.stop();
        recording.dump(file);
      }
      List<RecordedEvent> events = new ArrayList<>(RecordingFile.readAllEvents(file));
      Files.delete(file);
      events.removeIf(event -> !"order-8".equals(event.getThread().getJavaName()));
      events.sort(Comparator.comparing(RecordedEvent::getStartTime));
      assertEquals(life, events.stream().map(event -> event.getEventType().getName()).toList());
      assertTrue(events.stream().allMatch(event -> event.getThread().isVirtual()));
    }
  }

  static final class Debugged {
    public static void main(String[] args) throws Exception {
      Go.adoptVirtualThreads();
      Thread.ofVirtual().name("order-9").start((Body) () -> work(Adopting.isGoroutine())).join();
    }

    private static void work(boolean adopted) throws InterruptedException {
      Thread.sleep(1);
      System.exit(adopted ? 0 : 1);
    }
  }

  @Test
  void aDebuggerStopsInTheThreadReadsItsFrameAndStepsOverASleep() throws Exception {
    LaunchingConnector launcher = Bootstrap.virtualMachineManager().defaultConnector();
    var arguments = launcher.defaultArguments();
    arguments.get("main").setValue(Debugged.class.getName());
    arguments.get("options").setValue("-cp \"" + System.getProperty("java.class.path") + "\"");
    VirtualMachine vm = launcher.launch(arguments);
    try {
      EventRequestManager requests = vm.eventRequestManager();
      var prepare = requests.createClassPrepareRequest();
      prepare.addClassFilter(Debugged.class.getName());
      prepare.enable();
      Location start =
          await(vm, ClassPrepareEvent.class)
              .referenceType()
              .methodsByName("work")
              .getFirst()
              .location();
      requests.createBreakpointRequest(start).enable();
      vm.resume();

      ThreadReference thread = await(vm, BreakpointEvent.class).thread();
      StackFrame frame = thread.frame(0);
      assertEquals("order-9", thread.name());
      assertTrue(thread.isVirtual());
      assertEquals("[true]", frame.getArgumentValues().toString());

      EventRequest step =
          requests.createStepRequest(thread, StepRequest.STEP_LINE, StepRequest.STEP_OVER);
      step.enable();
      vm.resume();
      StepEvent stepped = await(vm, StepEvent.class);
      assertEquals(thread, stepped.thread());
      assertEquals(start.lineNumber() + 1, stepped.location().lineNumber());
      step.disable();
      vm.dispose();
      assertEquals(0, vm.process().waitFor());
    } finally {
      vm.process().destroyForcibly();
    }
  }

  /** Returns the next event of that type, at which the program stays stopped. */
  private static <E extends Event> E await(VirtualMachine vm, Class<E> type)
      throws InterruptedException {
    while (true) {
      EventSet events = vm.eventQueue().remove();
      for (Event event : events) {
        if (type.isInstance(event)) {
          return type.cast(event);
        }
      }
      events.resume();
    }
  }
}
