<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.serac</groupId>
    <artifactId>serac-parent</artifactId>
    <version>0.1.0</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>serac-spark-4.1</artifactId>
  <name>Serac for Spark</name>
  <description>The Spark plugin. The Makefile adds the engine to this module's jar.</description>

  <properties>
    <!-- Tests with this tag have targets of their own in the Makefile. -->
    <excludedGroups>long</excludedGroups>
    <javac.warnings>-Werror</javac.warnings>
  </properties>

  <dependencies>
    <!-- First, so that the compiler sees protobuf's lite runtime before any that Spark brings. -->
    <dependency>
      <groupId>com.google.protobuf</groupId>
      <artifactId>protobuf-javalite</artifactId>
      <version>${protobuf.version}</version>
    </dependency>
    <dependency>
      <groupId>io.serac</groupId>
      <artifactId>serac-core</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>org.scala-lang</groupId>
      <artifactId>scala-library</artifactId>
      <version>${scala.version}</version>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.spark</groupId>
      <artifactId>spark-sql_2.13</artifactId>
    </dependency>
    <dependency>
      <groupId>org.apache.iceberg</groupId>
      <artifactId>iceberg-spark-runtime-4.1_2.13</artifactId>
    </dependency>
    <dependency>
      <groupId>org.junit.jupiter</groupId>
      <artifactId>junit-jupiter</artifactId>
      <version>${junit.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.iceberg</groupId>
      <artifactId>iceberg-aws-bundle</artifactId>
      <version>${iceberg.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.xerial</groupId>
      <artifactId>sqlite-jdbc</artifactId>
      <version>${sqlite.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.trino.tpch</groupId>
      <artifactId>tpch</artifactId>
      <version>1.2</version>
      <scope>test</scope>
      <exclusions>
        <!-- Spark brings a newer one. -->
        <exclusion>
          <groupId>com.google.guava</groupId>
          <artifactId>guava</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
  </dependencies>

  <build>
    <finalName>serac-spark</finalName>
    <plugins>
      <plugin>
        <groupId>net.alchim31.maven</groupId>
        <artifactId>scala-maven-plugin</artifactId>
        <version>4.9.5</version>
        <configuration>
          <scalaVersion>${scala.version}</scalaVersion>
          <checkMultipleScalaVersions>false</checkMultipleScalaVersions>
          <args>
            <arg>-deprecation</arg>
            <arg>-feature</arg>
            <arg>-unchecked</arg>
            <arg>-Xlint</arg>
            <arg>-Werror:${serac.werror}</arg>
          </args>
          <javacArgs>
            <javacArg>-Xlint:all,-path,-classfile,-processing</javacArg>
            <javacArg>-proc:none</javacArg>
            <javacArg>${javac.warnings}</javacArg>
          </javacArgs>
        </configuration>
        <executions>
          <execution>
            <goals>
              <goal>compile</goal>
              <goal>testCompile</goal>
            </goals>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <!-- The Scala plugin compiles this module's Java too. -->
        <artifactId>maven-compiler-plugin</artifactId>
        <configuration>
          <skipMain>true</skipMain>
          <skip>true</skip>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-shade-plugin</artifactId>
      </plugin>
      <plugin>
        <!-- Only the TPC queries: on the class path this jar would register its mock sources. -->
        <artifactId>maven-dependency-plugin</artifactId>
        <executions>
          <execution>
            <id>queries</id>
            <phase>process-test-resources</phase>
            <goals>
              <goal>unpack</goal>
            </goals>
            <configuration>
              <skip>${maven.test.skip}</skip>
              <artifactItems>
                <artifactItem>
                  <groupId>org.apache.spark</groupId>
                  <artifactId>spark-sql_2.13</artifactId>
                  <version>${spark.version}</version>
                  <classifier>tests</classifier>
                  <includes>tpch/*.sql,tpcds/*.sql</includes>
                  <outputDirectory>${project.build.testOutputDirectory}</outputDirectory>
                </artifactItem>
              </artifactItems>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <!-- Tests build messages, so they need the unshaded classes, and take only the engine from
             the jar. SubmitTest runs the jar as users do. -->
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <additionalClasspathElements>
            <element>${serac.root}/dist/serac-spark-4.1.jar</element>
          </additionalClasspathElements>
          <!-- Tests are too short to repay the optimizing compiler. Hadoop runs chmod for each
               local file, which vfork makes cheaper. -->
          <argLine>-Xms2g -Xmx3g -XX:+UseParallelGC -XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=256m -Djdk.lang.Process.launchMechanism=vfork "@${serac.root}/scripts/spark-jvm.options"</argLine>
          <!-- Small queries keep only one core busy. This order starts the longest test early. -->
          <forkCount>2</forkCount>
          <runOrder>reversealphabetical</runOrder>
          <useManifestOnlyJar>false</useManifestOnlyJar>
          <systemPropertyVariables>
            <serac.root>${serac.root}</serac.root>
          </systemPropertyVariables>
        </configuration>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <profile>
      <id>allow-warnings</id>
      <activation>
        <property>
          <name>serac.werror</name>
          <value>false</value>
        </property>
      </activation>
      <properties>
        <javac.warnings>-deprecation</javac.warnings>
      </properties>
    </profile>
  </profiles>
</project>
