package example.orders;

record Payment(long orderId) {}
