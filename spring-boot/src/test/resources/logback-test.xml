<configuration>
  <!-- Many of the tests fail a start or a job on purpose. -->
  <root level="OFF"/>
</configuration>
