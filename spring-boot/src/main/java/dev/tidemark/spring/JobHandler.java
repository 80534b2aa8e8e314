package dev.tidemark.spring;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Marks the bean method that runs the jobs of a queue. A job runs at least once, and a throw is retried.
 *
 * <p>The method may take a payload, which is decoded from JSON, and the job's {@link dev.tidemark.work.ScheduledTimer},
 * which has its attempt. It returns nothing, or an {@link dev.tidemark.work.Outcome}. The queue's settings are under
 * {@code tidemark.jobs.NAME}. Each attribute may hold {@code ${…}} placeholders.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.METHOD)
public @interface JobHandler {
    /** The queue's name: up to 100 letters, digits, dashes and underscores. */
    String value();

    /**
     * Also runs the method, which then takes no payload, on this schedule. It has Spring's six fields, from seconds to
     * days of the week, and {@code -} turns it off. The runs that were missed while the service was down become one.
     */
    String cron() default "";

    /** The time zone of {@link #cron}. The default is the JVM's. */
    String zone() default "";
}
