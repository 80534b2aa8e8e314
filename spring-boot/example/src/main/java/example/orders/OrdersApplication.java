package example.orders;

import dev.tidemark.Column;
import dev.tidemark.Key;
import dev.tidemark.Store;
import dev.tidemark.map.KeyCodec;
import dev.tidemark.map.ValueCodec;
import dev.tidemark.table.SecondaryIndex;
import dev.tidemark.table.Table;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.annotation.Bean;
import tools.jackson.databind.json.JsonMapper;

@SpringBootApplication
public class OrdersApplication {
    public static void main(String[] args) {
        SpringApplication.run(OrdersApplication.class, args);
    }

    @Bean
    Table<Long, Order> orders(Store store, JsonMapper json) {
        ValueCodec<Order> asJson = ValueCodec.of(json::writeValueAsBytes, bytes -> json.readValue(bytes, Order.class));
        SecondaryIndex<Order> byCustomer = SecondaryIndex.of(
                "customer", order -> Key.of(order.customer(), order.id()), Column.text("customer"), Column.int64("id"));
        return Table.open(store, "orders", KeyCodec.int64(), asJson, byCustomer.descending("id"));
    }
}
