package dev.tidemark.bench.orders;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;

/** Orders through JDBC, with prepared statements on one connection. Reads share one open transaction. */
abstract class SqlOrders implements OrderStore {
    final Connection connection;

    private final PreparedStatement insert;
    private final PreparedStatement byEmail;
    private final PreparedStatement newestOf;
    private final PreparedStatement pageAt;

    /** The table has the columns id, email, customer and placed, and then one of the subclass's. */
    SqlOrders(Connection connection, String idType, String lastColumn, String selected) throws SQLException {
        this.connection = connection;
        connection.setAutoCommit(false);
        execute("CREATE TABLE IF NOT EXISTS orders (id " + idType + " PRIMARY KEY, email VARCHAR NOT NULL,"
                + " customer VARCHAR NOT NULL, placed BIGINT NOT NULL, " + lastColumn + ")");
        String select = "SELECT " + selected + " FROM orders";
        String inOrder = " ORDER BY customer, placed DESC LIMIT ?";
        insert = connection.prepareStatement("INSERT INTO orders VALUES (?, ?, ?, ?, ?)");
        byEmail = connection.prepareStatement(select + " WHERE email = ?");
        newestOf = connection.prepareStatement(select + " WHERE customer = ?" + inOrder);
        pageAt = connection.prepareStatement(select + inOrder + " OFFSET ?");
    }

    abstract void bindLast(PreparedStatement statement, int parameter, Order order) throws SQLException;

    abstract Order read(ResultSet row) throws SQLException;

    /** Runs the statements outside any transaction. */
    final void execute(String... statements) throws SQLException {
        connection.setAutoCommit(true);
        try (Statement statement = connection.createStatement()) {
            for (String sql : statements) {
                statement.execute(sql);
            }
        }
        connection.setAutoCommit(false);
    }

    /** Indexing afterwards is many times faster. */
    @Override
    public final void load(long orders) throws Exception {
        OrderStore.super.load(orders);
        execute(
                "CREATE UNIQUE INDEX by_email ON orders (email)",
                "CREATE INDEX by_customer ON orders (customer, placed DESC)");
    }

    @Override
    public void insert(List<Order> orders) throws SQLException {
        for (Order order : orders) {
            insert.setLong(1, order.id());
            insert.setString(2, order.email());
            insert.setString(3, order.customer());
            insert.setLong(4, order.placedAtMillis());
            bindLast(insert, 5, order);
            insert.executeUpdate();
        }
        connection.commit();
    }

    @Override
    public final Order byEmail(String email) throws SQLException {
        byEmail.setString(1, email);
        return query(byEmail, 1).get(0);
    }

    @Override
    public final List<Order> newestOf(String customer, int limit) throws SQLException {
        newestOf.setString(1, customer);
        newestOf.setInt(2, limit);
        return query(newestOf, limit);
    }

    @Override
    public final List<Order> pageAt(long offset, int limit) throws SQLException {
        pageAt.setInt(1, limit);
        pageAt.setLong(2, offset);
        return query(pageAt, limit);
    }

    private List<Order> query(PreparedStatement statement, int limit) throws SQLException {
        List<Order> found = new ArrayList<>(limit);
        try (ResultSet rows = statement.executeQuery()) {
            while (found.size() < limit && rows.next()) {
                found.add(read(rows));
            }
        }
        return found;
    }

    @Override
    public final void warm() throws SQLException {
        execute(
                "SELECT COUNT(*) FROM orders WHERE LENGTH(email) + placed > 0",
                "SELECT COUNT(*) FROM orders WHERE email > ''",
                "SELECT COUNT(*) FROM orders WHERE customer > ''");
    }

    @Override
    public final void close() {
        try {
            connection.close();
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }
}
