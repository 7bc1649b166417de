<?xml version="1.0" encoding="UTF-8"?>
<!-- Spark's own class path, on which tests and benchmarks run the bundle jar. It is no part of the build. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <groupId>dev.sarissa</groupId>
  <artifactId>spark-class-path</artifactId>
  <version>0</version>
  <packaging>pom</packaging>

  <dependencies>
    <dependency>
      <groupId>org.apache.spark</groupId>
      <artifactId>spark-sql_2.13</artifactId>
      <version>4.1.4</version>
    </dependency>
  </dependencies>
</project>
