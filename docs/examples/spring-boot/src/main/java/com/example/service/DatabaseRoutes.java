package com.example.service;

import org.springframework.context.annotation.Profile;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RestController;

/** Needs a PostgreSQL at {@code spring.datasource.url}. */
@RestController
@Profile("database")
class DatabaseRoutes {
  private final JdbcClient database;

  DatabaseRoutes(JdbcClient database) {
    this.database = database;
  }

  @GetMapping("/square/{n}")
  String square(@PathVariable("n") int n) {
    return database.sql("select ? * ?").params(n, n).query(String.class).single();
  }

  /** Holds its connection for a while, and names the thread that reads the row. */
  @GetMapping("/query/{n}")
  String slowQuery(@PathVariable("n") int n) {
    return database
        .sql("select ?, pg_sleep(0.01)")
        .param(n)
        .query((row, _) -> row.getInt(1) + " on " + Thread.currentThread())
        .single();
  }
}
