package io.gmp.testing;

import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;

/** Loads another copy of gmp and its tests, as a second application in one server has. */
public class GmpCopy extends URLClassLoader {
  @SuppressWarnings("this-escape")
  public GmpCopy() throws IOException {
    super(new URL[0], ClassLoader.getPlatformClassLoader());
    for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
      addURL(Path.of(entry).toUri().toURL());
    }
  }

  /** Returns an instance of this copy's version of {@code type}, as a type of the JDK's. */
  @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"})
  public <T> T create(Class<? extends T> type) throws ReflectiveOperationException {
    return (T) loadClass(type.getName()).getConstructor().newInstance();
  }
}
