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

  <artifactId>gmp-netpoll</artifactId>
  <name>gmp-netpoll</name>
  <description>Sockets whose goroutines park on a Selector that the scheduler polls itself.</description>

  <dependencies>
    <dependency>
      <!-- The copy inside gmp-core's jar holds only what gmp-core uses. -->
      <groupId>org.jctools</groupId>
      <artifactId>jctools-core</artifactId>
    </dependency>
    <dependency>
      <groupId>io.gmp</groupId>
      <artifactId>gmp-core</artifactId>
    </dependency>
    <dependency>
      <groupId>io.gmp</groupId>
      <artifactId>gmp-core</artifactId>
      <version>${project.version}</version>
      <type>test-jar</type>
      <scope>test</scope>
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
</project>
