import io.gmp.Go;
import io.gmp.Goroutine;
import io.gmp.chan.Chan;
import io.gmp.chan.Received;
import io.gmp.sim.Simulation;
import io.gmp.time.Time;

/**
 * Raft's leader election among five nodes, over links that lose, delay and reorder messages, while
 * leaders are cut off again and again. Each seed is two hours of it.
 */
static final int NODES = 5;

static final Duration HEARTBEAT = Duration.ofSeconds(5);

enum Kind {
  ASK,
  VOTE,
  HEARTBEAT
}

record Message(Kind kind, int term, int from) {}

static final class Network {
  final List<Chan<Message>> inboxes =
      Stream.generate(() -> Chan.<Message>buffered(16)).limit(NODES).toList();
  final Map<Integer, Integer> leaderOfTerm = new HashMap<>();
  int latestLeader;
  int cutOff = -1;

  void send(Message message, int to) {
    var random = Simulation.random();
    if (to != cutOff && message.from() != cutOff && random.nextInt(100) >= 20) {
      Time.afterFunc(
          Duration.ofMillis(random.nextInt(500)), () -> inboxes.get(to).trySend(message));
    }
  }

  void broadcast(Message message) {
    IntStream.range(0, NODES).filter(to -> to != message.from()).forEach(to -> send(message, to));
  }

  void elected(int node, int term) {
    if (leaderOfTerm.putIfAbsent(term, node) != null) {
      throw new IllegalStateException("two leaders in one term");
    }
    latestLeader = node;
  }
}

static final class Node {
  final int id;
  final Network network;
  final int quorum;
  final Set<Integer> votes = new HashSet<>();
  int term;
  boolean voted;
  boolean leads;
  Instant deadline = nextElection();

  Node(int id, Network network, int quorum) {
    this.id = id;
    this.network = network;
    this.quorum = quorum;
  }

  static Instant nextElection() {
    return Time.now().plusMillis(15_000 + Simulation.random().nextInt(5_000));
  }

  void run() throws InterruptedException {
    while (true) {
      var received = network.inboxes.get(id).tryReceive(Time.now().until(deadline));
      if (received instanceof Received.Value(Message message)) handle(message);
      else if (leads) beat();
      else stand();
    }
  }

  void beat() {
    network.broadcast(new Message(Kind.HEARTBEAT, term, id));
    deadline = Time.now().plus(HEARTBEAT);
  }

  void stand() {
    begin(term + 1);
    voted = true;
    votes.add(id);
    network.broadcast(new Message(Kind.ASK, term, id));
    deadline = nextElection();
  }

  void begin(int newTerm) {
    term = newTerm;
    voted = false;
    leads = false;
    votes.clear();
  }

  void handle(Message message) {
    if (message.term() < term) return;
    if (message.term() > term) begin(message.term());
    switch (message.kind()) {
      case HEARTBEAT -> deadline = nextElection();
      case ASK -> {
        if (voted) return;
        voted = true;
        deadline = nextElection();
        network.send(new Message(Kind.VOTE, term, id), message.from());
      }
      case VOTE -> {
        if (leads || !votes.add(message.from()) || votes.size() < quorum) return;
        leads = true;
        network.elected(id, term);
        beat();
      }
    }
  }
}

void twoHours(int quorum) throws InterruptedException {
  var network = new Network();
  var nodes = new ArrayList<Goroutine>();
  for (int id = 0; id < NODES; id++) {
    nodes.add(Go.spawn("node " + id, new Node(id, network, quorum)::run));
  }
  for (int outage = 0; outage < 24; outage++) {
    int elections = network.leaderOfTerm.size();
    network.cutOff = network.latestLeader;
    Go.sleep(Duration.ofMinutes(5));
    if (network.leaderOfTerm.size() == elections) {
      throw new IllegalStateException("no new leader for five minutes");
    }
  }
  nodes.forEach(Goroutine::cancel);
}

void main() throws Exception {
  Simulation.explore(10, () -> twoHours(3));
  IO.println("a quorum of 3: 20 hours, and never two leaders in one term");
  try {
    Simulation.explore(10, () -> twoHours(2));
  } catch (IllegalStateException found) {
    IO.println("a quorum of 2: " + found.getMessage());
  }
}

// Output:
// a quorum of 3: 20 hours, and never two leaders in one term
// a quorum of 2: two leaders in one term
