// The Kotlin side of io.gmp.bench.sched.

import kotlinx.coroutines.Dispatchers
import kotlinx.coroutines.async
import kotlinx.coroutines.awaitAll
import kotlinx.coroutines.coroutineScope
import kotlinx.coroutines.runBlocking
import kotlinx.coroutines.yield

fun tree(depth: Int, fanOut: Int): Long = runBlocking(Dispatchers.Default) { nodes(depth, fanOut) }

private suspend fun nodes(depth: Int, fanOut: Int): Long =
  if (depth == 0) 1
  else 1 + coroutineScope { List(fanOut) { async { nodes(depth - 1, fanOut) } }.awaitAll().sum() }

fun gosched(coroutines: Int, yields: Int): Long =
  runBlocking(Dispatchers.Default) { List(coroutines) { async { yieldOften(yields) } }.awaitAll().sum() }

private suspend fun yieldOften(yields: Int): Long {
  var made = 0L
  repeat(yields) {
    yield()
    made++
  }
  return made
}
