// The Kotlin side of io.gmp.bench.sync.

import kotlinx.coroutines.Dispatchers
import kotlinx.coroutines.launch
import kotlinx.coroutines.runBlocking
import kotlinx.coroutines.sync.Mutex
import kotlinx.coroutines.sync.withLock

fun count(coroutines: Int, rounds: Int): Long {
  val mutex = Mutex()
  var counter = 0L
  runBlocking(Dispatchers.Default) {
    repeat(coroutines) { launch { repeat(rounds) { mutex.withLock { counter++ } } } }
  }
  return counter
}
