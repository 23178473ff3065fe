import static io.gmp.chan.Select.select;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.gmp.Go;
import io.gmp.chan.Chan;
import io.gmp.net.Conn;
import io.gmp.net.Listener;
import io.gmp.net.Net;
import org.jspecify.annotations.Nullable;

static final int MAX_LINE_BYTES = 1024;

record Guest(String name, Chan<String> outbox) {}

final Chan<Guest> arrivals = Chan.unbuffered();
final Chan<Guest> departures = Chan.unbuffered();
final Chan<String> messages = Chan.unbuffered();

/** The one goroutine that knows who is in the room, so nothing needs a lock. */
@SuppressWarnings("NullAway") // Nobody closes these channels, so no handler gets null.
void room() throws InterruptedException {
  var guests = new HashSet<Guest>();
  while (true) {
    String line =
        select(
            messages.onReceive(message -> message),
            arrivals.onReceive(guest -> admit(guests, guest)),
            departures.onReceive(guest -> dismiss(guests, guest)));
    broadcast(guests, line);
  }
}

String admit(Set<Guest> guests, Guest guest) {
  guests.add(guest);
  return "* " + guest.name() + " has joined";
}

String dismiss(Set<Guest> guests, Guest guest) {
  guests.remove(guest);
  guest.outbox().close();
  return "* " + guest.name() + " has left";
}

/** A guest who does not keep up misses lines, and holds up nobody. */
void broadcast(Set<Guest> guests, String line) {
  for (Guest guest : guests) {
    guest.outbox().trySend(line);
  }
}

void listenTo(Conn conn, Guest guest) throws InterruptedException {
  arrivals.send(guest);
  try {
    var in = new BufferedInputStream(conn.input(), MAX_LINE_BYTES);
    for (String line = readLine(in); line != null; line = readLine(in)) {
      messages.send(guest.name() + ": " + line);
    }
  } catch (IOException _) {
    // A broken connection is one more way to leave.
  } finally {
    departures.send(guest);
  }
}

void speakTo(Conn conn, Guest guest) {
  try (conn) {
    for (String line : guest.outbox()) {
      conn.writeDeadline(Instant.now().plusSeconds(10));
      writeLine(conn, line);
    }
  } catch (IOException _) {
    // The close ends listenTo.
  }
}

/** Splits a line that is too long, so that a guest cannot fill the heap. */
@Nullable String readLine(InputStream in) throws IOException {
  var line = new ByteArrayOutputStream();
  int next = 0;
  while (line.size() < MAX_LINE_BYTES && (next = in.read()) >= 0 && next != '\n') {
    line.write(next);
  }
  return next < 0 && line.size() == 0 ? null : line.toString(UTF_8).stripTrailing();
}

void writeLine(Conn conn, String line) throws IOException {
  conn.output().write((line + "\n").getBytes(UTF_8));
}

void serve(Listener listener) throws IOException {
  Go.spawn(this::room);
  for (int number = 1; ; number++) {
    Conn conn = listener.accept();
    var guest = new Guest("guest" + number, Chan.buffered(64));
    Go.spawn(() -> listenTo(conn, guest));
    Go.spawn(() -> speakTo(conn, guest));
  }
}

/** With a port, serves until Ctrl-C: try {@code nc localhost PORT} in two terminals. */
void main(String[] args) throws IOException {
  int port = args.length == 0 ? 0 : Integer.parseInt(args[0]);
  Listener listener = Net.listen(new InetSocketAddress(InetAddress.getLoopbackAddress(), port));
  if (args.length > 0) {
    Go.main(() -> serve(listener));
    return;
  }
  Go.spawn(() -> serve(listener));
  try (Conn first = Net.dial(listener.localAddress())) {
    IO.println(readLine(first.input()));
    try (Conn second = Net.dial(listener.localAddress())) {
      writeLine(second, "hello");
      IO.println(readLine(first.input()));
      IO.println(readLine(first.input()));
    }
    IO.println(readLine(first.input()));
  }
}

// Output:
// * guest1 has joined
// * guest2 has joined
// guest2: hello
// * guest2 has left
