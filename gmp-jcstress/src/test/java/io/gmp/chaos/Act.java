package io.gmp.chaos;

import java.util.SplittableRandom;

/** Everything that a round can do. Each act checks its own outcome. */
@SuppressWarnings("ImmutableEnumChecker")
enum Act {
  TREE(Spawns::tree),
  BURSTS(Spawns::bursts),
  CANCELS(Spawns::cancels),
  PANICS(Spawns::panics),
  PARALLEL(Spawns::parallel),
  CLOSE(Spawns::close),
  PING_PONG(Channels::pingPong),
  CROWD(Channels::crowd),
  MUTEX(Locks::mutex),
  READERS_AND_WRITERS(Locks::readersAndWriters),
  SEMAPHORE(Locks::semaphore),
  TURNS(Locks::turns),
  TIMERS(Clocks::timers),
  JDK_TIMEOUTS(JdkThreads::timeouts),
  VIRTUAL_THREADS(JdkThreads::startAndInterrupt),
  CONTEXTS(Clocks::contexts),
  DEADLINE_BEHIND_LOOPS(Deadlines::behindLoops),
  DEADLINES_IN_CALLS(Deadlines::inCalls),
  DEADLINE_ACROSS_A_CLOSE(Deadlines::acrossAClose),
  HOGS(Stalls::hogs),
  BLOCKED(Stalls::blocked),
  LOCKED(Stalls::locked),
  RESIZES(Stalls::resizes),
  IN_LANES(Lanes::others),
  LANE_TURNS(Lanes::turns),
  LANE_CAP(Lanes::cap),
  LANE_ADMISSION(Lanes::admission),
  HOGS_THAT_BLOCK(Overloads::hogsThatBlock),
  BLOCKED_THEN_COMPUTING(Overloads::blockedThenComputing),
  BURSTS_AND_QUIET(Overloads::burstsAndQuiet),
  ECHO(Sockets::echo),
  HANG_UP(Sockets::hangUp),
  JDK_STREAM(JdkSockets::stream),
  JDK_DATAGRAMS(JdkSockets::datagrams),
  JDK_HANG_UP(JdkSockets::hangUp),
  DUMPS(Inspections::dumps),
  PROFILES(Inspections::profiles),
  LEAKS(Inspections::leaks),
  LEAK_CHECK(Inspections::leakCheck);

  interface Script {
    void play(Round round, SplittableRandom random) throws Exception;
  }

  final Script script;

  Act(Script script) {
    this.script = script;
  }
}
