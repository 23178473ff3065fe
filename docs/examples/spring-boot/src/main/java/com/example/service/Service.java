package com.example.service;

import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

/** An ordinary service on virtual threads. */
@SpringBootApplication
@RestController
public class Service {
  public static void main(String[] args) {
    SpringApplication.run(Service.class, args);
  }

  @GetMapping("/hello")
  String hello() {
    return "hello";
  }
}
