package dev.tidemark.bench.orders;

import java.nio.file.Path;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Properties;
import org.h2.Driver;

/** H2 in this process, with a cache that holds every page on the heap. Its rows stay decoded there, so columns are fastest. */
final class H2Orders extends SqlOrders {
    private static final String SETTINGS = ";CACHE_SIZE=2097152;TRACE_LEVEL_FILE=0;MAX_COMPACT_TIME=0;ANALYZE_AUTO=0";

    private final Commits commits;
    private final PreparedStatement sync;

    H2Orders(Path folder, Commits commits) throws SQLException {
        super(
                Driver.load().connect(url(folder, commits), new Properties()),
                "BIGINT",
                "cents BIGINT",
                "id, email, customer, placed, cents");
        this.commits = commits;
        sync = connection.prepareStatement("CHECKPOINT SYNC");
    }

    /** With no delay each commit writes a chunk, and the file would grow by gigabytes unless dead ones are reused at once. */
    private static String url(Path folder, Commits commits) {
        return "jdbc:h2:file:" + folder.toAbsolutePath().resolve("store") + SETTINGS
                + (commits == Commits.DELAYED ? "" : ";WRITE_DELAY=0;RETENTION_TIME=0");
    }

    @Override
    public void insert(List<Order> orders) throws SQLException {
        super.insert(orders);
        if (commits == Commits.SYNCED) {
            settle();
        }
    }

    @Override
    void bindLast(PreparedStatement statement, int parameter, Order order) throws SQLException {
        statement.setLong(parameter, order.cents());
    }

    @Override
    Order read(ResultSet row) throws SQLException {
        return new Order(row.getLong(1), row.getString(2), row.getString(3), row.getLong(4), row.getLong(5));
    }

    @Override
    public void compact() throws SQLException {
        execute("ANALYZE");
        connection.createStatement().execute("SHUTDOWN COMPACT");
    }

    @Override
    public void settle() throws SQLException {
        sync.execute();
    }
}
