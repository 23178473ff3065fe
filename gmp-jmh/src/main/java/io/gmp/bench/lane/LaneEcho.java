package io.gmp.bench.lane;

import io.gmp.Go;
import io.gmp.Task;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.TearDown;

/** Round trips of a byte over loopback, on connections that are spread over the lanes. */
@OperationsPerInvocation(LaneEcho.CONNECTIONS * LaneEcho.TRIPS)
public class LaneEcho extends LaneCost {
  static final int CONNECTIONS = 100;
  static final int TRIPS = 20;

  private record Ends(Socket client, Socket server) {}

  private final List<Ends> connections = new ArrayList<>();

  @Setup
  public void connect() throws IOException {
    try (var listener = new ServerSocket(0, 0, InetAddress.getLoopbackAddress())) {
      for (int i = 0; i < CONNECTIONS; i++) {
        var client = new Socket(listener.getInetAddress(), listener.getLocalPort());
        connections.add(new Ends(client, listener.accept()));
      }
    }
  }

  @TearDown
  public void close() throws IOException {
    for (Ends ends : connections) {
      ends.client.close();
      ends.server.close();
    }
  }

  @Override
  long run(Lanes lanes) throws Exception {
    var tasks = new ArrayList<Task<Long>>();
    for (Ends ends : connections) {
      tasks.add(lanes.async(tasks.size(), () -> exchange(ends)));
    }
    long sum = 0;
    for (Task<Long> task : tasks) {
      sum += task.get();
    }
    return check(CONNECTIONS * TRIPS, sum);
  }

  private static long exchange(Ends ends) throws IOException {
    Go.spawn(
        () -> {
          for (int i = 0; i < TRIPS; i++) {
            ends.server.getOutputStream().write(ends.server.getInputStream().read());
          }
        });
    long sum = 0;
    for (int i = 0; i < TRIPS; i++) {
      ends.client.getOutputStream().write(1);
      sum += ends.client.getInputStream().read();
    }
    return sum;
  }
}
