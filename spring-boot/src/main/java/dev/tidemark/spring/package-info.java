/**
 * Tidemark in Spring Boot: a {@code Store} bean, {@link dev.tidemark.spring.Jobs} and their {@link
 * dev.tidemark.spring.JobHandler}s, transactions, and Actuator's health, metrics and endpoint. It uses only the store's
 * public API.
 */
@NullMarked
package dev.tidemark.spring;

import org.jspecify.annotations.NullMarked;
