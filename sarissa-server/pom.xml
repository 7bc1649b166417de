<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.sarissa</groupId>
    <artifactId>sarissa-parent</artifactId>
    <version>0.2.0</version>
  </parent>

  <artifactId>sarissa-server</artifactId>
  <name>Sarissa server</name>
  <description>An Arrow Flight service for the tables under one root.</description>

  <dependencies>
    <dependency>
      <groupId>dev.sarissa</groupId>
      <artifactId>sarissa-core</artifactId>
    </dependency>
    <dependency>
      <groupId>org.apache.arrow</groupId>
      <artifactId>flight-core</artifactId>
      <version>${arrow.version}</version>
    </dependency>
    <dependency>
      <groupId>dev.sarissa</groupId>
      <artifactId>sarissa-sql</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>io.micrometer</groupId>
      <artifactId>micrometer-registry-prometheus</artifactId>
      <version>1.18.0</version>
      <exclusions>
        <!-- It serves only percentiles, which Prometheus works out from the buckets. -->
        <exclusion>
          <groupId>org.hdrhistogram</groupId>
          <artifactId>HdrHistogram</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>dev.sarissa</groupId>
      <artifactId>sarissa-core</artifactId>
      <type>test-jar</type>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-nop</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.github.siom79.japicmp</groupId>
      <artifactId>japicmp</artifactId>
    </dependency>
  </dependencies>
</project>
