<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <groupId>io.serac</groupId>
  <artifactId>serac-parent</artifactId>
  <version>0.1.0</version>
  <packaging>pom</packaging>
  <name>Serac</name>
  <description>Runs Apache Spark jobs on Iceberg tables in a C engine.</description>

  <licenses>
    <license>
      <name>Apache-2.0</name>
      <url>https://www.apache.org/licenses/LICENSE-2.0</url>
    </license>
  </licenses>

  <modules>
    <module>jvm/core</module>
    <module>jvm/spark</module>
    <module>bench</module>
  </modules>

  <properties>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
    <maven.compiler.release>17</maven.compiler.release>
    <serac.root>${maven.multiModuleProjectDirectory}</serac.root>
    <!-- -Dserac.werror=false lets the compilers' warnings pass. -->
    <serac.werror>true</serac.werror>

    <spark.version>4.1.4</spark.version>
    <scala.version>2.13.17</scala.version>
    <iceberg.version>1.12.0</iceberg.version>
    <protobuf.version>3.25.8</protobuf.version>
    <sqlite.version>3.50.3.0</sqlite.version>
    <junit.version>5.11.4</junit.version>
  </properties>

  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>org.apache.spark</groupId>
        <artifactId>spark-sql_2.13</artifactId>
        <version>${spark.version}</version>
        <scope>provided</scope>
      </dependency>
      <dependency>
        <groupId>org.apache.iceberg</groupId>
        <artifactId>iceberg-spark-runtime-4.1_2.13</artifactId>
        <version>${iceberg.version}</version>
        <scope>provided</scope>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <build>
    <pluginManagement>
      <plugins>
        <plugin>
          <artifactId>maven-compiler-plugin</artifactId>
          <version>3.13.0</version>
          <configuration>
            <failOnWarning>${serac.werror}</failOnWarning>
            <compilerArgs>
              <!-- The three left out are about other projects' jars, not about our source. -->
              <arg>-Xlint:all,-path,-classfile,-processing</arg>
            </compilerArgs>
            <proc>none</proc>
          </configuration>
        </plugin>
        <plugin>
          <artifactId>maven-resources-plugin</artifactId>
          <version>3.3.1</version>
        </plugin>
        <plugin>
          <artifactId>maven-jar-plugin</artifactId>
          <version>3.4.2</version>
        </plugin>
        <plugin>
          <artifactId>maven-surefire-plugin</artifactId>
          <version>3.5.2</version>
        </plugin>
        <plugin>
          <artifactId>maven-dependency-plugin</artifactId>
          <version>3.8.1</version>
        </plugin>
      </plugins>
    </pluginManagement>

    <plugins>
      <plugin>
        <groupId>com.diffplug.spotless</groupId>
        <artifactId>spotless-maven-plugin</artifactId>
        <version>3.5.1</version>
        <configuration>
          <java>
            <includes>
              <include>src/**/*.java</include>
            </includes>
            <googleJavaFormat>
              <!-- The last that runs on Java 17. -->
              <version>1.28.0</version>
            </googleJavaFormat>
          </java>
          <scala>
            <includes>
              <include>src/**/*.scala</include>
            </includes>
            <scalafmt>
              <version>3.11.1</version>
              <file>${serac.root}/.scalafmt.conf</file>
            </scalafmt>
          </scala>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-checkstyle-plugin</artifactId>
        <version>3.6.0</version>
        <configuration>
          <configLocation>${serac.root}/scripts/checkstyle.xml</configLocation>
          <sourceDirectories>
            <sourceDirectory>${project.basedir}/src</sourceDirectory>
          </sourceDirectories>
          <includeResources>false</includeResources>
          <includeTestResources>false</includeTestResources>
        </configuration>
        <dependencies>
          <dependency>
            <groupId>com.puppycrawl.tools</groupId>
            <artifactId>checkstyle</artifactId>
            <version>12.3.1</version>
          </dependency>
        </dependencies>
      </plugin>
    </plugins>
  </build>
</project>
