<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0"
         xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.gmp</groupId>
    <artifactId>gmp-parent</artifactId>
    <version>0.2.0</version>
  </parent>

  <artifactId>gmp-core</artifactId>
  <name>gmp-core</name>
  <description>Goroutines on Go's G/M/P scheduler, with channels, select, sync, context and timers.</description>

  <properties>
    <!-- Tests of hand-off and thread locking make native calls; gmp itself makes none. -->
    <argLine>--enable-native-access=ALL-UNNAMED</argLine>
  </properties>

  <dependencies>
    <dependency>
      <groupId>org.jctools</groupId>
      <artifactId>jctools-core</artifactId>
    </dependency>
    <!-- For GmpMetrics and LeakCheckExtension. Whoever uses those has these already. -->
    <dependency>
      <groupId>io.micrometer</groupId>
      <artifactId>micrometer-core</artifactId>
      <scope>provided</scope>
      <optional>true</optional>
    </dependency>
    <dependency>
      <groupId>org.junit.jupiter</groupId>
      <artifactId>junit-jupiter-api</artifactId>
      <scope>provided</scope>
      <optional>true</optional>
    </dependency>
    <dependency>
      <groupId>com.tngtech.archunit</groupId>
      <artifactId>archunit</artifactId>
      <version>${archunit.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-nop</artifactId>
      <version>${slf4j.version}</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <resources>
      <resource>
        <directory>src/main/resources</directory>
      </resource>
      <resource>
        <directory>..</directory>
        <includes>
          <include>LICENSE</include>
        </includes>
        <targetPath>META-INF</targetPath>
      </resource>
    </resources>
    <plugins>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <executions>
          <execution>
            <id>default-jar</id>
            <configuration>
              <!-- Otherwise a second build would embed JCTools in the jar that already has it. -->
              <forceCreation>true</forceCreation>
              <archive>
                <manifestFile>src/main/resources/META-INF/MANIFEST.MF</manifestFile>
              </archive>
            </configuration>
          </execution>
          <execution>
            <id>share-test-helpers</id>
            <goals>
              <goal>test-jar</goal>
            </goals>
            <configuration>
              <!-- Other modules resolve this jar even under maven.test.skip. -->
              <skip>false</skip>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <!-- An agent's jar is alone on the class path, so it embeds the part of JCTools that it uses. -->
        <artifactId>maven-shade-plugin</artifactId>
        <version>3.6.2</version>
        <executions>
          <execution>
            <id>embed-jctools</id>
            <goals>
              <goal>shade</goal>
            </goals>
            <configuration>
              <minimizeJar>true</minimizeJar>
              <!-- Relocating all of org.jctools would also rewrite that name in the weaver's list of exclusions. -->
              <relocations>
                <relocation>
                  <pattern>org.jctools.queues</pattern>
                  <shadedPattern>io.gmp.internal.jctools.queues</shadedPattern>
                </relocation>
                <relocation>
                  <pattern>org.jctools.util</pattern>
                  <shadedPattern>io.gmp.internal.jctools.util</shadedPattern>
                </relocation>
              </relocations>
              <filters>
                <filter>
                  <artifact>org.jctools:*</artifact>
                  <includes>
                    <include>org/jctools/queues/**/*.class</include>
                    <include>org/jctools/util/*.class</include>
                    <!-- Vulnerability scanners find the version here. -->
                    <include>META-INF/maven/**/pom.properties</include>
                  </includes>
                  <excludes>
                    <exclude>**/package-info.class</exclude>
                  </excludes>
                </filter>
                <filter>
                  <artifact>io.gmp:*</artifact>
                  <excludes>
                    <exclude>module-info.class</exclude>
                  </excludes>
                </filter>
              </filters>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <groupId>org.codehaus.mojo</groupId>
        <artifactId>exec-maven-plugin</artifactId>
        <executions>
          <execution>
            <!-- So that a JDK which is too old for gmp can load the class that says so. -->
            <id>entry-points-for-java-8</id>
            <phase>prepare-package</phase>
            <goals>
              <goal>exec</goal>
            </goals>
            <configuration>
              <executable>javac</executable>
              <classpathScope>compile</classpathScope>
              <commandlineArgs>--release 8 -Xlint:-options -proc:none -cp %classpath -d target/classes src/main/java/io/gmp/internal/weave/Entry.java</commandlineArgs>
            </configuration>
          </execution>
          <execution>
            <!-- Shading cannot keep a module descriptor. The jar tool puts it back, with the new list of packages. -->
            <id>restore-module-descriptor</id>
            <phase>package</phase>
            <goals>
              <goal>exec</goal>
            </goals>
            <configuration>
              <executable>jar</executable>
              <arguments>
                <argument>--update</argument>
                <argument>--file=${project.build.directory}/${project.build.finalName}.jar</argument>
                <argument>--date=${project.build.outputTimestamp}</argument>
                <argument>--main-class=io.gmp.internal.weave.Entry</argument>
                <argument>-C</argument>
                <argument>${project.build.outputDirectory}</argument>
                <argument>module-info.class</argument>
              </arguments>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
