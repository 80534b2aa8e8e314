package dev.tidemark.table;

import dev.tidemark.Column;
import dev.tidemark.Key;
import dev.tidemark.map.ValueCodec;
import java.time.Instant;

/** The tests' value. An order with no email is left out of that index. */
record Order(String email, String customer, long second) {
    static final ValueCodec<Order> CODEC = ValueCodec.text()
            .as(order -> order.email + "," + order.customer + "," + order.second, text -> {
                String[] fields = text.split(",", -1);
                return new Order(fields[0], fields[1], Long.parseLong(fields[2]));
            });

    static final SecondaryIndex<Order> EMAIL = SecondaryIndex.<Order>of(
                    "email", order -> order.email.isEmpty() ? null : Key.of(order.email), Column.text("email"))
            .unique();

    static final SecondaryIndex<Order> CUSTOMER = SecondaryIndex.<Order>of(
                    "customer",
                    order -> Key.of(order.customer, Instant.ofEpochSecond(order.second)),
                    Column.text("customer"),
                    Column.instant("placedAt"))
            .descending("placedAt");

    /** Emails are unique, and in another order than the numbers. */
    static Order numbered(long number) {
        return new Order(Long.toHexString(number * 0x9E3779B97F4A7C15L) + "@example.com", "c" + number % 7, number);
    }
}
