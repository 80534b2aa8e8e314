package dev.tidemark.spring;

import dev.tidemark.Store;
import java.util.Map;
import java.util.TreeMap;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;

/** Down once the store has stopped writing, or a worker has stopped by itself. It writes nothing and waits for no writer. */
record StoreHealth(Store store, JobQueues queues) implements HealthIndicator {
    @Override
    public Health health() {
        Map<String, String> workers = new TreeMap<>();
        queues.all().forEach(queue -> workers.put(queue.name(), queue.state()));
        Health.Builder health = queues.all().stream().anyMatch(JobQueue::hasFailed) ? Health.down() : Health.up();
        store.failure().ifPresent(health::down);
        return health.withDetail("workers", workers).build();
    }
}
