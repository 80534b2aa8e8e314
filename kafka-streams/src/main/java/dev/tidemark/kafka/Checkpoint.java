package dev.tidemark.kafka;

import dev.tidemark.Index;
import dev.tidemark.Key;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.streams.query.Position;

/**
 * What commits together with a store's rows. It is one row, under the key 1, written as by {@code DataOutput}:
 *
 * <pre>
 * layout UTF | is dirty 1 | latest time 8 | sequence 4 | changelog offsets | position
 * offsets, position:  count 4, then for each: topic UTF | partition 4 | offset 8
 * </pre>
 */
final class Checkpoint {
    private static final Key KEY = Key.of(1);

    final String layout;
    final Map<TopicPartition, Long> offsets = new HashMap<>();
    final Position position = Position.emptyPosition();
    /** Whether rows may be ahead of the offsets, with writes that Kafka has yet to commit. */
    boolean isDirty;
    /** The latest time of any window ever written, at which scans can stop. */
    volatile long latestTime = -1;
    /** The number of the last duplicate. */
    int sequence;

    Checkpoint(String layout) {
        this.layout = layout;
    }

    /** An empty map clears all offsets, and a null clears one. Returns whether any changed. */
    boolean update(Map<TopicPartition, Long> changes) {
        Map<TopicPartition, Long> before = new HashMap<>(offsets);
        if (changes.isEmpty()) {
            offsets.clear();
        }
        changes.forEach((partition, offset) -> offsets.compute(partition, (unused, old) -> offset));
        return !offsets.equals(before);
    }

    /** Kafka commits a negative offset when it knows none. */
    boolean hasOffset() {
        return offsets.values().stream().anyMatch(offset -> offset >= 0);
    }

    void writeTo(Index index) {
        Map<TopicPartition, Long> inputs = new HashMap<>();
        for (String topic : position.getTopics()) {
            position.getPartitionPositions(topic)
                    .forEach((partition, offset) -> inputs.put(new TopicPartition(topic, partition), offset));
        }
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (DataOutputStream out = new DataOutputStream(bytes)) {
            out.writeUTF(layout);
            out.writeBoolean(isDirty);
            out.writeLong(latestTime);
            out.writeInt(sequence);
            write(offsets, out);
            write(inputs, out);
        } catch (IOException impossible) {
            throw new UncheckedIOException(impossible);
        }
        index.put(KEY, bytes.toByteArray());
    }

    private static void write(Map<TopicPartition, Long> offsets, DataOutputStream out) throws IOException {
        out.writeInt(offsets.size());
        for (Map.Entry<TopicPartition, Long> offset : offsets.entrySet()) {
            out.writeUTF(offset.getKey().topic());
            out.writeInt(offset.getKey().partition());
            out.writeLong(offset.getValue());
        }
    }

    static Optional<Checkpoint> readFrom(Index index) {
        return index.get(KEY).map(row -> parse(row.value()));
    }

    private static Checkpoint parse(byte[] bytes) {
        try (DataInputStream in = new DataInputStream(new ByteArrayInputStream(bytes))) {
            Checkpoint checkpoint = new Checkpoint(in.readUTF());
            checkpoint.isDirty = in.readBoolean();
            checkpoint.latestTime = in.readLong();
            checkpoint.sequence = in.readInt();
            for (int left = in.readInt(); left > 0; left--) {
                checkpoint.offsets.put(new TopicPartition(in.readUTF(), in.readInt()), in.readLong());
            }
            for (int left = in.readInt(); left > 0; left--) {
                checkpoint.position.withComponent(in.readUTF(), in.readInt(), in.readLong());
            }
            return checkpoint;
        } catch (IOException cutShort) {
            throw new UncheckedIOException(cutShort);
        }
    }
}
