<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.sarissa</groupId>
    <artifactId>sarissa-parent</artifactId>
    <version>0.2.0</version>
  </parent>

  <artifactId>sarissa-postgres</artifactId>
  <name>Sarissa's PostgreSQL coordinator</name>
  <description>Orders a table's commits in PostgreSQL.</description>

  <dependencies>
    <dependency>
      <groupId>dev.sarissa</groupId>
      <artifactId>sarissa-core</artifactId>
    </dependency>
    <dependency>
      <groupId>org.postgresql</groupId>
      <artifactId>postgresql</artifactId>
      <version>42.7.15</version>
    </dependency>
    <dependency>
      <groupId>com.zaxxer</groupId>
      <artifactId>HikariCP</artifactId>
      <version>7.1.0</version>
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
  </dependencies>
</project>
