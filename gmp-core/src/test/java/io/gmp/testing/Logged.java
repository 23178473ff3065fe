package io.gmp.testing;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.logging.Handler;
import java.util.logging.Level;
import java.util.logging.LogRecord;
import java.util.logging.Logger;

/** Captures what gmp logs, and keeps it off the console, until closed. */
public final class Logged extends Handler implements AutoCloseable {
  private final Logger logger = Logger.getLogger("io.gmp");
  private final List<LogRecord> records = new CopyOnWriteArrayList<>();

  public Logged() {
    logger.addHandler(this);
    logger.setUseParentHandlers(false);
  }

  public List<LogRecord> records() {
    return List.copyOf(records);
  }

  /** Leaves out warnings, which come from another thread and so may be an earlier test's. */
  public List<LogRecord> errors() {
    return records.stream().filter(record -> record.getLevel().equals(Level.SEVERE)).toList();
  }

  @Override
  public void publish(LogRecord record) {
    records.add(record);
  }

  @Override
  public void flush() {}

  @Override
  public void close() {
    logger.removeHandler(this);
    logger.setUseParentHandlers(true);
  }
}
