package com.example.service;

import java.util.Map;
import org.slf4j.MDC;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.task.TaskDecorator;
import org.springframework.scheduling.annotation.EnableAsync;
import org.springframework.scheduling.annotation.EnableScheduling;

@Configuration
@EnableAsync
@EnableScheduling
class JobSettings {
  /** Gives each task the logging context of whoever submitted it. */
  @Bean
  TaskDecorator withMdc() {
    return task -> {
      Map<String, String> context = MDC.getCopyOfContextMap();
      return () -> {
        MDC.setContextMap(context);
        task.run();
      };
    };
  }
}
