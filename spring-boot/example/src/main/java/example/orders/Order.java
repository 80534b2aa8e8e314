package example.orders;

import java.time.Instant;

/** @param paidOnAttempt the attempt of the payment job that succeeded, or 0 while the order is unpaid */
record Order(long id, String customer, long cents, String card, Instant placedAt, int paidOnAttempt) {
    Order withCard(String newCard) {
        return new Order(id, customer, cents, newCard, placedAt, paidOnAttempt);
    }

    Order paid(int attempt) {
        return new Order(id, customer, cents, card, placedAt, attempt);
    }
}
