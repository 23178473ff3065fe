package io.gmp.apps;

import static java.util.Objects.requireNonNull;
import static org.junit.jupiter.api.Assertions.assertEquals;

import io.gmp.Go;
import io.gmp.Scheduler;
import java.io.IOException;
import java.io.InputStream;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.tomcat.TomcatProtocolHandlerCustomizer;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.task.AsyncTaskExecutor;
import org.springframework.core.task.support.TaskExecutorAdapter;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.EnableAsync;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;

class SpringBootTest extends ServerContract {
  @Configuration
  static class OnGmp {
    @Bean
    TomcatProtocolHandlerCustomizer<?> requestsOnGmp(Scheduler scheduler) {
      return handler -> handler.setExecutor(scheduler.newExecutor());
    }

    @Bean
    AsyncTaskExecutor applicationTaskExecutor(Scheduler scheduler) {
      return new TaskExecutorAdapter(scheduler.newExecutor());
    }
  }

  @RestController
  @EnableAutoConfiguration
  static class Controller {
    private final Service service;

    Controller(Service service) {
      this.service = service;
    }

    @PostMapping("/")
    byte[] post(InputStream body) throws IOException {
      return service.serve(body);
    }
  }

  @EnableAsync
  static class Background {
    @Async
    CompletableFuture<Scheduler> where() {
      return CompletableFuture.completedFuture(Go.scheduler());
    }
  }

  @Override
  Running start(Service service) {
    ConfigurableApplicationContext context =
        application(OnGmp.class, Controller.class)
            .initializers(app -> app.getBeanFactory().registerSingleton("service", service))
            .properties("server.address=" + HOST, "server.port=0")
            .properties("server.tomcat.accept-count=1024")
            .run();
    String port = requireNonNull(context.getEnvironment().getProperty("local.server.port"));
    return new Running(Integer.parseInt(port), context);
  }

  @Test
  void asyncMethodsAreGoroutines() throws Exception {
    try (var context =
        application(OnGmp.class, Background.class).web(WebApplicationType.NONE).run()) {
      assertEquals(scheduler, context.getBean(Background.class).where().get());
    }
  }

  private SpringApplicationBuilder application(Class<?>... sources) {
    return new SpringApplicationBuilder(sources)
        .properties("spring.main.banner-mode=off")
        .initializers(app -> app.getBeanFactory().registerSingleton("scheduler", scheduler));
  }
}
