package example.orders;

import org.springframework.stereotype.Component;

/** Stands in for a payment provider, which takes its time and declines the card "expired". */
@Component
class CardProvider {
    /** A job can run again after a crash, so a real provider is given a key by which to spot the repeat. */
    boolean charge(String idempotencyKey, String card, long cents) throws InterruptedException {
        Thread.sleep(100);
        return !card.equals("expired");
    }
}
