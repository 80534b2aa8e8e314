package dev.tidemark.bench.orders;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.HexFormat;
import java.util.SplittableRandom;

/** An order. Its email is unique, and neither that nor its customer follows the order of the ids. */
public record Order(long id, String email, String customer, long placedAtMillis, long cents) {
    private static final long FIRST_MILLIS = 1_800_000_000_000L;
    private static final int ORDERS_PER_CUSTOMER = 100;

    /** The order with this id, in a table that was loaded with {@code orders}. */
    public static Order numbered(long id, long orders) {
        SplittableRandom random = new SplittableRandom(id);
        String email = HexFormat.of().toHexDigits(random.nextLong()) + "@example.com";
        return new Order(id, email, anyCustomer(random, orders), FIRST_MILLIS + 250 * id, random.nextLong(100_000));
    }

    public static String anyCustomer(SplittableRandom random, long orders) {
        return "customer-" + random.nextLong(Math.max(1, orders / ORDERS_PER_CUSTOMER));
    }

    byte[] toBytes() {
        byte[] emailBytes = email.getBytes(UTF_8);
        byte[] customerBytes = customer.getBytes(UTF_8);
        return ByteBuffer.allocate(3 * Long.BYTES + 1 + emailBytes.length + customerBytes.length)
                .putLong(id)
                .putLong(placedAtMillis)
                .putLong(cents)
                .put((byte) emailBytes.length)
                .put(emailBytes)
                .put(customerBytes)
                .array();
    }

    static Order fromBytes(byte[] bytes) {
        ByteBuffer in = ByteBuffer.wrap(bytes);
        long id = in.getLong();
        long placedAtMillis = in.getLong();
        long cents = in.getLong();
        int emailBytes = in.get();
        String email = new String(bytes, in.position(), emailBytes, UTF_8);
        String customer = new String(bytes, in.position() + emailBytes, in.remaining() - emailBytes, UTF_8);
        return new Order(id, email, customer, placedAtMillis, cents);
    }
}
