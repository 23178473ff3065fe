package com.acme;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.security.ProtectionDomain;

/** An agent that prints which of the classes under test reach the JVM woven. It goes last. */
public final class Witness implements ClassFileTransformer {
  public static void premain(String arguments, Instrumentation instrumentation) {
    instrumentation.addTransformer(new Witness());
  }

  @Override
  public byte[] transform(
      ClassLoader loader, String name, Class<?> redefined, ProtectionDomain domain, byte[] bytes) {
    boolean watched = "com/acme/Spinner".equals(name) || "com/acme/generated/Table".equals(name);
    if (watched && new String(bytes, ISO_8859_1).contains("io/gmp/SafePoints")) {
      System.out.println(name);
    }
    return null;
  }
}
