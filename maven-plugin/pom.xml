<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.tidemark</groupId>
    <artifactId>tidemark-parent</artifactId>
    <version>0.3.0</version>
  </parent>

  <artifactId>tidemark-maven-plugin</artifactId>
  <packaging>maven-plugin</packaging>
  <name>Tidemark Maven plugin</name>
  <description>Fails a build whose JMH benchmarks got slower: mvn tidemark:gate -Dagainst=main</description>

  <prerequisites>
    <maven>3.6.3</maven>
  </prerequisites>

  <properties>
    <maven-api.version>3.9.9</maven-api.version>
    <plugin-tools.version>3.15.2</plugin-tools.version>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.tidemark</groupId>
      <artifactId>tidemark-gate</artifactId>
      <version>${project.version}</version>
      <!-- Only the HTML report needs these. -->
      <exclusions>
        <exclusion>
          <groupId>org.webjars.npm</groupId>
          <artifactId>echarts</artifactId>
        </exclusion>
        <exclusion>
          <groupId>com.github.spullara.mustache.java</groupId>
          <artifactId>compiler</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>org.codehaus.plexus</groupId>
      <artifactId>plexus-utils</artifactId>
      <version>3.6.0</version>
    </dependency>
    <dependency>
      <groupId>org.apache.maven</groupId>
      <artifactId>maven-plugin-api</artifactId>
      <version>${maven-api.version}</version>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.maven</groupId>
      <artifactId>maven-core</artifactId>
      <version>${maven-api.version}</version>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.maven.plugin-tools</groupId>
      <artifactId>maven-plugin-annotations</artifactId>
      <version>${plugin-tools.version}</version>
      <scope>provided</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-plugin-plugin</artifactId>
        <version>${plugin-tools.version}</version>
        <configuration>
          <goalPrefix>tidemark</goalPrefix>
          <requiredJavaVersion>17</requiredJavaVersion>
          <mojoDependencies>
            <mojoDependency>dev.tidemark:tidemark-maven-plugin</mojoDependency>
          </mojoDependencies>
        </configuration>
      </plugin>
      <!-- Before Maven 3.9, later versions do not record the prefix, so a pluginGroup would not find tidemark:gate. -->
      <plugin>
        <artifactId>maven-install-plugin</artifactId>
        <version>2.5.2</version>
      </plugin>
    </plugins>
  </build>
</project>
