package io.gmp.testing;

import java.lang.reflect.Field;

/** The JDK's common cleaner, with which every file stream and datagram socket registers. */
public final class JdkCleaner {
  private JdkCleaner() {}

  /** Returns what a {@link ChildProgram} needs to call {@link #monitor}, and {@link Libc}. */
  public static String[] flags() {
    return new String[] {
      "--enable-native-access=ALL-UNNAMED",
      "--add-opens=java.base/java.lang.ref=ALL-UNNAMED",
      "--add-opens=java.base/jdk.internal.ref=ALL-UNNAMED"
    };
  }

  /** Returns the one monitor that guards its list. */
  public static Object monitor() throws ReflectiveOperationException {
    Object cleaner =
        Class.forName("jdk.internal.ref.CleanerFactory").getMethod("cleaner").invoke(null);
    String list = Runtime.version().feature() == 21 ? "phantomCleanableList" : "activeList";
    return fieldOf(fieldOf(cleaner, "impl"), list);
  }

  private static Object fieldOf(Object owner, String name) throws ReflectiveOperationException {
    Field field = owner.getClass().getDeclaredField(name);
    field.setAccessible(true);
    return field.get(owner);
  }
}
