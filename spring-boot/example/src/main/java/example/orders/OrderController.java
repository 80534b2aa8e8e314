package example.orders;

import dev.tidemark.Key;
import dev.tidemark.Range;
import dev.tidemark.spring.Jobs;
import dev.tidemark.spring.StoreTransactions;
import dev.tidemark.table.Table;
import dev.tidemark.table.TableIndex;
import java.time.Clock;
import java.util.List;
import org.springframework.http.HttpStatus;
import org.springframework.http.ResponseEntity;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ResponseStatusException;

@RestController
@RequestMapping("/orders")
class OrderController {
    private static final int PAGE_SIZE = 50;

    record NewOrder(String customer, long cents, String card) {}

    record OrderPage(List<Order> orders, long total) {}

    private final Table<Long, Order> orders;
    private final StoreTransactions transactions;
    private final Jobs jobs;
    private final Clock clock;

    OrderController(Table<Long, Order> orders, StoreTransactions transactions, Jobs jobs, Clock clock) {
        this.orders = orders;
        this.transactions = transactions;
        this.jobs = jobs;
        this.clock = clock;
    }

    @PostMapping
    @Transactional
    Order place(@RequestBody NewOrder wanted) {
        require(wanted.customer() != null && wanted.card() != null && wanted.cents() > 0);
        Table<Long, Order> table = orders.in(transactions.current());
        Order order = new Order(table.nextId(), wanted.customer(), wanted.cents(), wanted.card(), clock.instant(), 0);
        table.put(order.id(), order);
        jobs.schedule("payments", "order-" + order.id(), order.placedAt(), new Payment(order.id()));
        return order;
    }

    /** A customer's orders, newest first. The page and its total are of one commit. */
    @GetMapping
    @Transactional(readOnly = true)
    OrderPage list(@RequestParam String customer, @RequestParam(defaultValue = "0") int page) {
        require(page >= 0);
        TableIndex<Long, Order> index = orders.in(transactions.snapshot()).by("customer");
        Range theirs = Range.all().prefix(Key.of(customer));
        return new OrderPage(
                index.pageAt(theirs, (long) page * PAGE_SIZE, PAGE_SIZE).values(), index.count(theirs));
    }

    @GetMapping("/{id}")
    ResponseEntity<Order> get(@PathVariable long id) {
        return ResponseEntity.of(orders.get(id));
    }

    @PutMapping("/{id}/card/{card}")
    ResponseEntity<Order> changeCard(@PathVariable long id, @PathVariable String card) {
        return ResponseEntity.of(orders.update(id, order -> order.withCard(card)));
    }

    private static void require(boolean isValid) {
        if (!isValid) {
            throw new ResponseStatusException(HttpStatus.BAD_REQUEST);
        }
    }
}
