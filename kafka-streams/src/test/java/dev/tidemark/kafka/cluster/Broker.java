package dev.tidemark.kafka.cluster;

import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.io.Writer;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Properties;
import kafka.server.KafkaConfig;
import kafka.server.KafkaRaftServer;
import kafka.tools.StorageTool;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.utils.Time;

/** A real KRaft broker and controller in this JVM, listening on loopback alone. */
final class Broker implements AutoCloseable {
    private static final String HOST = "127.0.0.1";

    private final String address;
    private final KafkaRaftServer server;

    Broker(Path dir) throws IOException {
        String controller;
        try (ServerSocket first = freePort();
                ServerSocket second = freePort()) {
            address = HOST + ":" + first.getLocalPort();
            controller = HOST + ":" + second.getLocalPort();
        }
        Properties config = new Properties();
        config.put("process.roles", "broker,controller");
        config.put("node.id", "1");
        config.put("listeners", "PLAINTEXT://" + address + ",CONTROLLER://" + controller);
        config.put("controller.listener.names", "CONTROLLER");
        config.put("controller.quorum.voters", "1@" + controller);
        config.put("log.dirs", dir.resolve("log").toString());
        config.put("auto.create.topics.enable", "false");
        config.put("offsets.topic.num.partitions", "1");
        config.put("offsets.topic.replication.factor", "1");
        config.put("transaction.state.log.num.partitions", "1");
        config.put("transaction.state.log.replication.factor", "1");
        config.put("transaction.state.log.min.isr", "1");
        config.put("log.cleaner.dedupe.buffer.size", "2097152");
        // A busy machine must not fence the only broker.
        config.put("broker.session.timeout.ms", "120000");
        // These three let a dead instance be noticed in seconds.
        config.put("group.initial.rebalance.delay.ms", "0");
        config.put("group.min.session.timeout.ms", "1000");
        config.put("transaction.abort.timed.out.transaction.cleanup.interval.ms", "250");
        // These let a group of the streams protocol form as fast.
        config.put("group.streams.initial.rebalance.delay.ms", "0");
        config.put("group.streams.assignment.interval.ms", "0");
        config.put("group.streams.min.heartbeat.interval.ms", "200");
        config.put("group.streams.heartbeat.interval.ms", "200");

        format(config, Files.createDirectories(dir).resolve("server.properties"));
        server = new KafkaRaftServer(KafkaConfig.fromProps(config, false), Time.SYSTEM);
        server.startup();
    }

    String address() {
        return address;
    }

    @Override
    public void close() {
        server.shutdown();
        server.awaitShutdown();
    }

    private static ServerSocket freePort() throws IOException {
        return new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
    }

    private static void format(Properties config, Path file) throws IOException {
        try (Writer out = Files.newBufferedWriter(file)) {
            config.store(out, null);
        }
        String[] command = {"format", "--cluster-id=" + Uuid.randomUuid(), "--config=" + file};
        if (StorageTool.execute(command, new PrintStream(OutputStream.nullOutputStream())) != 0) {
            throw new IOException("Kafka could not format its storage as " + file + " describes");
        }
    }
}
