package io.gmp.bench.workloads;

/** The sending side of a channel or a queue, for code that the Java contenders share. */
interface Sink<T> {
  void accept(T element) throws InterruptedException;
}
