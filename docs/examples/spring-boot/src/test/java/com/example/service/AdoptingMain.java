package com.example.service;

import io.gmp.Go;
import org.springframework.boot.SpringApplication;

/** The service's {@code main}, with the one line added. */
public final class AdoptingMain {
  private AdoptingMain() {}

  public static void main(String[] args) {
    Go.adoptVirtualThreads();
    SpringApplication.run(Service.class, args);
  }
}
