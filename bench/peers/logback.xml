<configuration>
  <appender name="out" class="ch.qos.logback.core.ConsoleAppender">
    <encoder><pattern>%msg%n</pattern></encoder>
  </appender>
  <!-- It gives the port. -->
  <logger name="org.elasticmq.rest.sqs.TheSQSRestServerBuilder" level="INFO"/>
  <root level="ERROR"><appender-ref ref="out"/></root>
</configuration>
