package example.orders;

import dev.tidemark.Range;
import dev.tidemark.spring.JobHandler;
import dev.tidemark.table.Table;
import dev.tidemark.work.Outcome;
import dev.tidemark.work.ScheduledTimer;
import org.slf4j.LoggerFactory;
import org.springframework.stereotype.Component;

@Component
class OrderJobs {
    private final Table<Long, Order> orders;
    private final CardProvider provider;

    OrderJobs(Table<Long, Order> orders, CardProvider provider) {
        this.orders = orders;
        this.provider = provider;
    }

    @JobHandler("payments")
    Outcome pay(Payment payment, ScheduledTimer job) throws InterruptedException {
        Order order = orders.get(payment.orderId()).orElseThrow();
        if (!provider.charge("order-" + order.id(), order.card(), order.cents())) {
            return Outcome.dead("The card was declined");
        }
        return Outcome.DONE.with(tx -> orders.in(tx).update(order.id(), now -> now.paid(job.attempt())));
    }

    @JobHandler(value = "digest", cron = "0 0 9 * * *", zone = "Europe/Oslo")
    void digest() {
        LoggerFactory.getLogger(OrderJobs.class).info("{} orders so far", orders.count(Range.all()));
    }
}
