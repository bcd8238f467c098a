<?xml version="1.0" encoding="UTF-8"?>
<assembly xmlns="http://maven.apache.org/ASSEMBLY/2.2.0"
          xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
          xsi:schemaLocation="http://maven.apache.org/ASSEMBLY/2.2.0 https://maven.apache.org/xsd/assembly-2.2.0.xsd">
  <id>archive</id>
  <files>
    <file>
      <source>${project.basedir}/../../bin/flink-workday</source>
      <outputDirectory>bin</outputDirectory>
      <fileMode>0755</fileMode>
    </file>
    <file>
      <source>${project.basedir}/../../LICENSE</source>
    </file>
  </files>
  <dependencySets>
    <dependencySet>
      <outputDirectory>lib</outputDirectory>
      <scope>runtime</scope>
      <useTransitiveFiltering>true</useTransitiveFiltering>
      <excludes>
        <exclude>${project.groupId}:flink-workday-lakehouse</exclude>
        <!-- Flink's, for what no command does: printing tables, profiling. ZooKeeper's jar
             must stay: the task that reads a shuffle uses the Guava in it. -->
        <exclude>com.ibm.icu:icu4j</exclude>
        <exclude>tools.profiler:async-profiler</exclude>
        <!-- OpenLineage's client, which sends nothing here. -->
        <exclude>io.micrometer:micrometer-core</exclude>
        <!-- Annotations for compilers. -->
        <exclude>org.checkerframework:checker-qual</exclude>
        <exclude>org.jetbrains:annotations</exclude>
      </excludes>
    </dependencySet>
    <dependencySet>
      <outputDirectory>lib/lake</outputDirectory>
      <scope>runtime</scope>
      <useTransitiveFiltering>true</useTransitiveFiltering>
      <includes>
        <include>${project.groupId}:flink-workday-lakehouse</include>
      </includes>
    </dependencySet>
  </dependencySets>
</assembly>
