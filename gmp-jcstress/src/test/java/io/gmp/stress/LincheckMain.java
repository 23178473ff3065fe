package io.gmp.stress;

import static org.junit.platform.engine.discovery.DiscoverySelectors.selectClass;
import static org.junit.platform.engine.discovery.DiscoverySelectors.selectMethod;

import io.gmp.stress.Fork.Verdict;
import org.jetbrains.lincheck.LincheckAssertionError;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;

/** Runs one JUnit {@code CLASS} or {@code CLASS#METHOD} until its first failure. */
final class LincheckMain implements TestExecutionListener {
  public static void main(String[] args) {
    var selector = args[0].contains("#") ? selectMethod(args[0]) : selectClass(args[0]);
    var request = LauncherDiscoveryRequestBuilder.request().selectors(selector).build();
    LauncherFactory.create().execute(request, new LincheckMain());
    Verdict.PASSED.exit();
  }

  @Override
  public void executionFinished(TestIdentifier test, TestExecutionResult result) {
    result.getThrowable().ifPresent(LincheckMain::exitWith);
  }

  private static void exitWith(Throwable failure) {
    if (failure instanceof LincheckAssertionError) {
      System.out.println(failure.getMessage());
      Verdict.VIOLATION.exit();
    }
    failure.printStackTrace();
    Verdict.ERROR.exit();
  }
}
