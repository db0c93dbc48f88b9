<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>forebay</groupId>
  <artifactId>forebay</artifactId>
  <version>${revision}</version>
  <description>A fast, safe connection pool for any ODBC database</description>

  <properties>
    <!-- build_jar in tools/bindings.sh gives the project's version. -->
    <revision>0-SNAPSHOT</revision>
    <output>${project.basedir}/../../build/java</output>
    <maven.compiler.release>17</maven.compiler.release>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
  </properties>

  <!-- Three plugins. There are no resources, and tests/bindings tests the finished jar. -->
  <build>
    <directory>${output}</directory>
    <plugins>
      <plugin>
        <groupId>org.codehaus.mojo</groupId>
        <artifactId>exec-maven-plugin</artifactId>
        <version>3.5.0</version>
        <executions>
          <execution>
            <phase>generate-sources</phase>
            <goals><goal>exec</goal></goals>
            <configuration>
              <executable>make</executable>
              <workingDirectory>native</workingDirectory>
              <arguments>
                <argument>--silent</argument>
                <argument>OUTPUT=${output}</argument>
                <argument>JDK=${java.home}</argument>
                <argument>ARCH=${os.arch}</argument>
              </arguments>
              <sourceRoot>${output}/generated-sources/swig</sourceRoot>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <version>3.16.0</version>
        <configuration>
          <compilerArgs><arg>-Xlint:all</arg></compilerArgs>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <version>3.4.2</version>
        <configuration>
          <archive>
            <manifestEntries>
              <Automatic-Module-Name>forebay</Automatic-Module-Name>
            </manifestEntries>
          </archive>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-resources-plugin</artifactId>
        <executions>
          <execution><id>default-resources</id><phase>none</phase></execution>
          <execution><id>default-testResources</id><phase>none</phase></execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <executions>
          <execution><id>default-test</id><phase>none</phase></execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
