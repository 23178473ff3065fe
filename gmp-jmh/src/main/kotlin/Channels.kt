// The Kotlin side of io.gmp.bench.chan.

import java.util.concurrent.atomic.AtomicLong
import kotlinx.coroutines.CoroutineScope
import kotlinx.coroutines.Dispatchers
import kotlinx.coroutines.GlobalScope
import kotlinx.coroutines.channels.Channel
import kotlinx.coroutines.coroutineScope
import kotlinx.coroutines.delay
import kotlinx.coroutines.launch
import kotlinx.coroutines.runBlocking
import kotlinx.coroutines.selects.select

/** Like the other contenders' tasks, these have no parent to report to. */
@OptIn(kotlinx.coroutines.DelicateCoroutinesApi::class)
private fun spawn(body: suspend CoroutineScope.() -> Unit) = GlobalScope.launch(block = body)

private suspend fun Channel<Long>.sumOf(count: Int): Long {
  var sum = 0L
  repeat(count) { sum += receive() }
  return sum
}

fun pingPong(trips: Int): Long = ring(2, trips)

fun ring(tasks: Int, laps: Int): Long =
  runBlocking(Dispatchers.Default) {
    val pipes = List(tasks) { Channel<Long>() }
    pipes.zipWithNext { from, to -> spawn { repeat(laps) { to.send(from.receive()) } } }
    val first = pipes.first()
    val last = pipes.last()
    var sum = 0L
    repeat(laps) {
      first.send(1)
      sum += last.receive()
    }
    sum
  }

fun buffered(capacity: Int, pairs: Int, each: Int): Long =
  runBlocking(Dispatchers.Default) {
    val shared = Channel<Long>(capacity)
    val sums = Channel<Long>(pairs)
    repeat(pairs) {
      spawn { repeat(each) { shared.send(1) } }
      spawn { sums.send(shared.sumOf(each)) }
    }
    sums.sumOf(pairs)
  }

fun skynet(leaves: Int, capacity: Int): Long =
  runBlocking(Dispatchers.Default) { node(0, leaves, capacity) }

private suspend fun node(first: Int, leaves: Int, capacity: Int): Long {
  if (leaves == 1) return first.toLong()
  val results = Channel<Long>(capacity)
  val share = leaves / 10
  repeat(10) { child -> spawn { results.send(node(first + child * share, share, capacity)) } }
  return results.sumOf(10)
}

fun fanIn(channels: Int, capacity: Int, elements: Int): Long =
  runBlocking(Dispatchers.Default) {
    val pipes = Array(channels) { Channel<Long>(capacity) }
    for (pipe in pipes) spawn { repeat(elements / channels) { pipe.send(1) } }
    var sum = 0L
    repeat(elements) { sum += select<Long> { for (pipe in pipes) pipe.onReceive { it } } }
    sum
  }

fun sleepers(tasks: Int, millis: Int): Long =
  runBlocking(Dispatchers.Default) {
    val woken = AtomicLong()
    coroutineScope {
      repeat(tasks) {
        launch {
          delay(millis.toLong())
          woken.incrementAndGet()
        }
      }
    }
    woken.get()
  }
