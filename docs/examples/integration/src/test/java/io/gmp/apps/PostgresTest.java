package io.gmp.apps;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assumptions.abort;

import com.zaxxer.hikari.HikariDataSource;
import io.gmp.Body;
import io.gmp.Goroutine;
import io.gmp.Scheduler;
import io.gmp.Task;
import io.gmp.context.Context;
import io.gmp.testing.Await;
import java.net.URL;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CountDownLatch;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Goroutines share a HikariCP pool. Works in a schema of its own, which it drops. */
class PostgresTest {
  private static final String URL = System.getenv().getOrDefault("GMP_TEST_POSTGRES", "").strip();
  private static final String SCHEMA = "gmp_test_" + ProcessHandle.current().pid();
  private static final String ENDLESS_QUERY = "select pg_sleep(600)";
  private static final int GOROUTINES = 5_000;
  private static final int CONNECTIONS = 16;
  private static final int ACCOUNTS = 200;

  private Scheduler scheduler;
  private HikariDataSource pool;

  /** Outside the pool, so that it can look on while that is exhausted. */
  private Connection observer;

  private record Transfer(int from, int to, int amount, boolean commits) {}

  @BeforeEach
  void connect() throws SQLException {
    if (URL.isEmpty()) {
      String why =
          "Skipped a PostgreSQL test: GMP_TEST_POSTGRES holds no JDBC URL. .ci/run sets it.";
      System.out.println(why);
      abort(why);
    }
    observer = DriverManager.getConnection(URL);
    execute(observer, "create schema " + SCHEMA + "; set search_path = " + SCHEMA);
    execute(observer, "create table account (id int primary key, balance int not null)");
    execute(observer, "insert into account select generate_series(0, " + (ACCOUNTS - 1) + "), 0");
    scheduler = Scheduler.builder().maxProcs(2).build();
    pool = new HikariDataSource();
    pool.setJdbcUrl(URL);
    pool.setSchema(SCHEMA);
    pool.setMaximumPoolSize(CONNECTIONS);
    pool.setConnectionTimeout(0); // The watchdog limits the wait.
    pool.addDataSourceProperty("ApplicationName", SCHEMA);
    pool.addDataSourceProperty("options", "-c client_connection_check_interval=50");
  }

  @AfterEach
  void disconnect() throws SQLException {
    if (pool != null) {
      scheduler.close();
      pool.close();
      execute(observer, "drop schema " + SCHEMA + " cascade");
      observer.close();
    }
  }

  @Test
  void thousandsOfTransfersAddUpThoughSomeAreCancelledInMidQuery() throws Exception {
    var random = new SplittableRandom(1);
    var expected = new long[ACCOUNTS];
    var go = new CountDownLatch(1);
    var transfers = new ArrayList<Task<Boolean>>();
    List<Stuck> stuck = new ArrayList<>();
    for (int i = 0; i < CONNECTIONS / 2; i++) {
      stuck.add(stickInMidQuery("update account set balance = 1000000 where id = " + i));
    }
    awaitEndlessQueries(stuck.size());
    for (int i = 0; i < GOROUTINES; i++) {
      var transfer =
          new Transfer(
              random.nextInt(ACCOUNTS), random.nextInt(ACCOUNTS), random.nextInt(100), i % 10 != 0);
      if (transfer.commits()) {
        expected[transfer.from()] -= transfer.amount();
        expected[transfer.to()] += transfer.amount();
      }
      transfers.add(
          scheduler.async(
              () -> {
                go.await();
                return run(transfer);
              }));
    }
    go.countDown();

    // The stuck hold row locks, so the transfers cannot finish until those are rolled back.
    Await.until(() -> pool.getHikariPoolMXBean().getThreadsAwaitingConnection() > GOROUTINES / 2);
    for (Stuck each : stuck) {
      each.goroutine().cancel();
      assertEquals("08006", each.failure().get().getSQLState(), "connection failure");
    }
    int committed = 0;
    for (Task<Boolean> transfer : transfers) {
      committed += transfer.await() ? 1 : 0;
    }
    assertEquals(GOROUTINES * 9 / 10, committed);
    assertEquals(
        LongStream.of(expected).boxed().toList(),
        column(observer, "select balance from account order by id"));
    assertEquals(0, pool.getHikariPoolMXBean().getActiveConnections());
  }

  @Test
  void cancellingTheStatementKeepsTheConnection() throws Exception {
    try (Connection connection = pool.getConnection();
        Statement statement = connection.createStatement()) {
      List<Long> backend = column(connection, "select pg_backend_pid()");
      Task<Boolean> query = scheduler.async(() -> statement.execute(ENDLESS_QUERY));
      awaitEndlessQueries(1);
      scheduler.run(statement::cancel);
      Throwable failure = assertThrows(CompletionException.class, query::await).getCause();
      assertEquals("57014", assertInstanceOf(SQLException.class, failure).getSQLState());
      assertEquals(backend, column(connection, "select pg_backend_pid()"));
    }
  }

  /** A timeout of zero ends the context before the query has been sent. */
  @ParameterizedTest
  @ValueSource(ints = {0, 200})
  void aDeadlineCancelsTheStatementAndKeepsTheConnection(int millis) throws Exception {
    try (Connection connection = pool.getConnection();
        Statement statement = connection.createStatement()) {
      List<Long> backend = column(connection, "select pg_backend_pid()");
      Body request =
          () -> {
            try (var context = Context.background().withTimeout(Duration.ofMillis(millis))) {
              executeWithin(context, statement, ENDLESS_QUERY);
            }
          };
      Throwable failure = assertThrows(CompletionException.class, () -> scheduler.run(request));
      assertEquals("57014", assertInstanceOf(SQLException.class, failure.getCause()).getSQLState());
      awaitEndlessQueries(0);
      assertEquals(backend, column(connection, "select pg_backend_pid()"));
    }
  }

  static void executeWithin(Context context, Statement statement, String sql) throws SQLException {
    var finished = new CountDownLatch(1);
    Body cancel =
        () -> {
          do {
            statement.cancel(); // Repeated, since it does nothing until the query has been sent.
          } while (!finished.await(50, MILLISECONDS));
        };
    try (var _ = context.afterFunc(cancel)) {
      statement.execute(sql);
    } finally {
      finished.countDown();
    }
  }

  @Test
  void closingTheSchedulerEndsQueriesAndWaitsForAConnection() throws Exception {
    List<Stuck> stuck = new ArrayList<>();
    for (int i = 0; i < 2 * CONNECTIONS; i++) {
      stuck.add(stickInMidQuery("update account set balance = 1 where id = " + i));
    }
    awaitEndlessQueries(CONNECTIONS);
    scheduler.close();
    stuck.forEach(each -> assertInstanceOf(SQLException.class, each.failure().getNow(null)));
    awaitEndlessQueries(0);
    assertEquals(0, pool.getHikariPoolMXBean().getActiveConnections());
    try (Connection connection = pool.getConnection()) {
      assertFalse(column(connection, "select balance from account").contains(1L));
    }
  }

  private boolean run(Transfer transfer) throws SQLException {
    try (Connection connection = pool.getConnection()) {
      connection.setAutoCommit(false);
      // Every transaction locks its rows in the same order.
      int up = transfer.from() < transfer.to() ? transfer.amount() : -transfer.amount();
      add(connection, Math.min(transfer.from(), transfer.to()), -up);
      add(connection, Math.max(transfer.from(), transfer.to()), up);
      if (transfer.commits()) {
        connection.commit();
      } else {
        connection.rollback();
      }
      return transfer.commits();
    }
  }

  private static void add(Connection connection, int account, int amount) throws SQLException {
    try (var update =
        connection.prepareStatement("update account set balance = balance + ? where id = ?")) {
      update.setInt(1, amount);
      update.setInt(2, account);
      assertEquals(1, update.executeUpdate());
    }
  }

  private record Stuck(Goroutine goroutine, CompletableFuture<SQLException> failure) {}

  /** Starts a transaction that makes a change and then never gets to commit it. */
  private Stuck stickInMidQuery(String change) {
    var failure = new CompletableFuture<SQLException>();
    Goroutine goroutine =
        scheduler.spawn(
            () -> {
              try (Connection connection = pool.getConnection()) {
                connection.setAutoCommit(false);
                execute(connection, change);
                execute(connection, ENDLESS_QUERY);
                connection.commit();
              } catch (SQLException e) {
                failure.complete(e);
              }
            });
    return new Stuck(goroutine, failure);
  }

  private void awaitEndlessQueries(long count) throws SQLException {
    String query =
        "select count(*) from pg_stat_activity where wait_event = 'PgSleep' and application_name = '%s'"
            .formatted(SCHEMA);
    while (column(observer, query).getFirst() != count) {
      execute(observer, "select pg_sleep(0.005)");
      assertFalse(Thread.interrupted(), "interrupted");
    }
  }

  private static void execute(Connection connection, String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }

  private static List<Long> column(Connection connection, String query) throws SQLException {
    try (Statement statement = connection.createStatement();
        ResultSet rows = statement.executeQuery(query)) {
      var values = new ArrayList<Long>();
      while (rows.next()) {
        values.add(rows.getLong(1));
      }
      return values;
    }
  }
}
