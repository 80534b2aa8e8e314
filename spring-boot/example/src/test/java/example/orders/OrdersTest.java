package example.orders;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.spring.Jobs;
import dev.tidemark.spring.TestClock;
import example.orders.OrderController.NewOrder;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;

@SpringBootTest(properties = "tidemark.in-memory=true")
class OrdersTest {
    @Autowired
    OrderController orders;

    @Autowired
    Jobs jobs;

    @Autowired
    TestClock clock;

    @Test
    void anOrderIsPaidUnlessItsCardIsDeclined() {
        orders.place(new NewOrder("ada", 1200, "visa"));
        orders.place(new NewOrder("ada", 3400, "expired"));
        jobs.runDue();

        assertThat(orders.list("ada", 0).orders()).map(Order::paidOnAttempt).containsExactly(0, 1);
        assertThat(jobs.queue("payments").deadCount()).isEqualTo(1);
    }

    @Test
    void theDigestRunsOnceAfterAnyWait() {
        clock.advance(Duration.ofDays(3));
        assertThat(jobs.runDue()).isEqualTo(1);
    }
}
