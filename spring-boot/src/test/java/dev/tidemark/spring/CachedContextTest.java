package dev.tidemark.spring;

import static dev.tidemark.spring.WithApplication.IN_MEMORY;
import static dev.tidemark.spring.WithApplication.PAST;
import static dev.tidemark.spring.WithApplication.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.spring.WithApplication.Calls;
import dev.tidemark.spring.WithApplication.Payment;
import dev.tidemark.spring.WithApplication.Payments;
import dev.tidemark.spring.WithApplication.Starter;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.boot.test.context.SpringBootTest.WebEnvironment;
import org.springframework.context.ApplicationContext;
import org.springframework.test.context.TestContextManager;
import org.springframework.test.context.TestPropertySource;

/** Takes turns between an application's test classes, through Spring's own cache of contexts. */
class CachedContextTest {
    @SpringBootTest(
            classes = {Starter.class, Payments.class, Calls.class},
            properties = IN_MEMORY,
            webEnvironment = WebEnvironment.NONE)
    static class WithoutWorkers {}

    @TestPropertySource(properties = "tidemark.auto-start=true")
    static class WithWorkers extends WithoutWorkers {}

    private static ApplicationContext asTestClass(Class<?> type, Consumer<ApplicationContext> test) throws Exception {
        TestContextManager manager = new TestContextManager(type);
        manager.beforeTestClass();
        ApplicationContext context = manager.getTestContext().getApplicationContext();
        test.accept(context);
        manager.afterTestClass();
        return context;
    }

    private static void schedule(ApplicationContext context, long order) {
        context.getBean(Jobs.class).schedule("payments", "order-" + order, PAST, new Payment(order, "visa"));
    }

    @Test
    void eachContextHasItsOwnStoreAndOnlyTheOneInUseRunsWorkers() throws Exception {
        ApplicationContext first = asTestClass(WithWorkers.class, context -> {
            schedule(context, 1);
            eventually(() -> context.getBean(Calls.class).all.size() == 1);
        });
        Calls calls = first.getBean(Calls.class);

        asTestClass(WithoutWorkers.class, context -> {
            assertThat(first.getBean(JobQueues.class).get("payments").worker()).isEmpty();
            schedule(first, 2);
            schedule(context, 3);
            assertThat(context.getBean(Jobs.class).runDue()).isEqualTo(1);
        });

        ApplicationContext again = asTestClass(WithWorkers.class, context -> eventually(() -> calls.all.size() == 2));
        assertThat(again).isSameAs(first);
        assertThat(calls.all).containsExactly(new Payment(1, "visa"), new Payment(2, "visa"));
    }
}
