package io.gmp.testing;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.ByteArrayInputStream;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;

/** Loads another copy of gmp and its tests, as a second application in one server has. */
public class GmpCopy extends URLClassLoader {
  @SuppressWarnings("this-escape")
  public GmpCopy() throws IOException {
    super(classPath(), ClassLoader.getPlatformClassLoader());
  }

  private static URL[] classPath() throws IOException {
    String[] entries = System.getProperty("java.class.path").split(File.pathSeparator, -1);
    URL[] urls = new URL[entries.length];
    for (int i = 0; i < urls.length; i++) {
      urls[i] = Path.of(entries[i]).toUri().toURL();
    }
    return urls;
  }

  /**
   * Returns a copy in whose classes of {@code internal.jdk} one name is replaced by another of the
   * same length. To that copy, the JDK has changed.
   */
  public static GmpCopy misspelling(String name, String misspelt) throws IOException {
    return new GmpCopy() {
      @Override
      public InputStream getResourceAsStream(String file) {
        try (InputStream in = super.getResourceAsStream(file)) {
          String bytes = new String(in.readAllBytes(), ISO_8859_1);
          return new ByteArrayInputStream(bytes.replace(name, misspelt).getBytes(ISO_8859_1));
        } catch (IOException e) {
          throw new UncheckedIOException(e);
        }
      }

      @Override
      protected Class<?> findClass(String className) throws ClassNotFoundException {
        if (!className.startsWith("io.gmp.internal.jdk.")) {
          return super.findClass(className);
        }
        try (InputStream in = getResourceAsStream(className.replace('.', '/') + ".class")) {
          byte[] bytes = in.readAllBytes();
          return defineClass(className, bytes, 0, bytes.length);
        } catch (IOException e) {
          throw new ClassNotFoundException(className, e);
        }
      }
    };
  }

  /** Returns an instance of this copy's version of {@code type}, as a type of the JDK's. */
  @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"})
  public <T> T create(Class<? extends T> type) throws ReflectiveOperationException {
    return (T) loadClass(type.getName()).getConstructor().newInstance();
  }
}
