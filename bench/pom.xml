<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.serac</groupId>
    <artifactId>serac-parent</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>serac-bench</artifactId>
  <name>Serac benchmark</name>
  <description>Loads tables and times queries inside Spark. It does not depend on Serac.</description>

  <dependencies>
    <dependency>
      <groupId>org.apache.spark</groupId>
      <artifactId>spark-sql_2.13</artifactId>
    </dependency>
    <dependency>
      <groupId>org.apache.iceberg</groupId>
      <artifactId>iceberg-spark-runtime-4.1_2.13</artifactId>
    </dependency>
  </dependencies>

  <build>
    <finalName>serac-bench</finalName>
    <plugins>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <executions>
          <execution>
            <id>queries</id>
            <configuration>
              <outputDirectory>${serac.root}/build/bench</outputDirectory>
              <artifactItems>
                <artifactItem>
                  <groupId>org.apache.spark</groupId>
                  <artifactId>spark-sql_2.13</artifactId>
                  <version>${spark.version}</version>
                  <classifier>tests</classifier>
                  <destFileName>spark-sql-tests.jar</destFileName>
                  <overWrite>true</overWrite>
                </artifactItem>
              </artifactItems>
            </configuration>
          </execution>
          <execution>
            <id>comet</id>
            <configuration>
              <outputDirectory>${serac.root}/build/bench</outputDirectory>
              <artifactItems>
                <artifactItem>
                  <groupId>org.apache.datafusion</groupId>
                  <artifactId>comet-spark-spark4.1_2.13</artifactId>
                  <version>1.2.0</version>
                  <destFileName>comet.jar</destFileName>
                  <overWrite>true</overWrite>
                </artifactItem>
              </artifactItems>
            </configuration>
          </execution>
          <execution>
            <id>s3</id>
            <configuration>
              <outputDirectory>${serac.root}/build/bench</outputDirectory>
              <stripVersion>true</stripVersion>
              <artifactItems>
                <artifactItem>
                  <groupId>org.apache.iceberg</groupId>
                  <artifactId>iceberg-aws-bundle</artifactId>
                  <version>${iceberg.version}</version>
                  <overWrite>true</overWrite>
                </artifactItem>
                <artifactItem>
                  <groupId>org.xerial</groupId>
                  <artifactId>sqlite-jdbc</artifactId>
                  <version>${sqlite.version}</version>
                  <overWrite>true</overWrite>
                </artifactItem>
              </artifactItems>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
