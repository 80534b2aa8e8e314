package dev.tidemark.bench.orders;

import static java.util.Comparator.comparing;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatException;

import dev.tidemark.bench.orders.OrderStore.Commits;
import dev.tidemark.bench.stores.StoreKind;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;

class OrderStoreTest {
    private static final int ORDERS = 1000;

    @ParameterizedTest
    @FieldSource("dev.tidemark.bench.orders.OrderStore#STORES")
    void everyStoreGivesTheSameOrdersAndRefusesASecondEmail(StoreKind kind, @TempDir Path folder) throws Exception {
        try (OrderStore table = OrderStore.open(kind, folder, Commits.DELAYED)) {
            table.load(ORDERS);
            table.compact();
        }
        Order last = Order.numbered(ORDERS, ORDERS);
        List<Order> sorted = LongStream.rangeClosed(0, ORDERS)
                .mapToObj(id -> Order.numbered(id, ORDERS))
                .sorted(comparing(Order::customer).thenComparing(order -> -order.placedAtMillis()))
                .toList();
        try (OrderStore table = OrderStore.open(kind, folder, Commits.SYNCED)) {
            table.warm();
            table.insert(List.of(last));
            assertThat(table.byEmail(last.email())).isEqualTo(last);
            assertThat(table.pageAt(650, 50)).isEqualTo(sorted.subList(650, 700));
            int first = sorted.indexOf(last);
            assertThat(table.newestOf(last.customer(), 50)).isEqualTo(sorted.subList(first, first + 50));
            assertThatException().isThrownBy(() -> table.insert(List.of(new Order(-1, last.email(), "other", 0, 0))));
        }
    }
}
