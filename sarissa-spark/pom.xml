<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.sarissa</groupId>
    <artifactId>sarissa-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>sarissa-spark</artifactId>
  <name>Sarissa for Spark</name>
  <description>A DataSource V2 connector, a catalog and procedures.</description>

  <dependencies>
    <dependency>
      <groupId>dev.sarissa</groupId>
      <artifactId>sarissa-core</artifactId>
    </dependency>
  </dependencies>
</project>
