package dev.tidemark.fuzz;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.tidemark.Column;
import dev.tidemark.CorruptStoreException;
import dev.tidemark.Index;
import dev.tidemark.Key;
import dev.tidemark.Range;
import dev.tidemark.Store;
import dev.tidemark.TestStores;
import dev.tidemark.internal.file.DiskFile;
import dev.tidemark.internal.log.WriteAheadLog;
import dev.tidemark.internal.page.Header;
import dev.tidemark.internal.page.HeaderSlots;
import dev.tidemark.internal.store.StoreDirectory;
import dev.tidemark.sim.SimulatedDisk;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.LongAdder;
import java.util.zip.CRC32C;

/** Targets for the log: how it is cut into records, and what each record says. */
abstract class LogTargets implements Target {
    private static final int FIRST_RECORD = 4096;

    /** A store that was killed with an empty log. */
    final SimulatedDisk killed;
    /** The same store after one of every kind of change. */
    final SimulatedDisk changed = new SimulatedDisk(1);

    final Header header;

    private LogTargets() {
        try (Store store = changed.openStore()) {
            TestStores.loadTimers(store, 0, 200).put(Key.of(50, 0), new byte[5000]);
        }
        Store store = changed.openStore();
        killed = changed.afterKill();
        try (DiskFile data = killed.open(StoreDirectory.DATA)) {
            header = new HeaderSlots(data).read();
        }
        Index timers = store.index("timers");
        timers.put(Key.of(3, 4), new byte[9]);
        timers.delete(Key.of(5, 5));
        timers.deleteRange(Range.all().from(Key.of(20)).before(Key.of(150)).idAtMost(120));
        store.write(tx -> tx.index("names", Column.text("name")).put(Key.of("ada"), new byte[1]));
        store.watermark("done").advance(Key.of(1));
        store.acquire("owner", "names");
        store.dropIndex("timers");
    }

    final WriteAheadLog logsOn(SimulatedDisk disk) {
        List<DiskFile> files = List.of(disk.open(StoreDirectory.LOG), disk.open(StoreDirectory.SECOND_LOG));
        return new WriteAheadLog(files, new LongAdder(), header.storeId(), header.logs(), false);
    }

    final List<byte[]> payloadsOn(SimulatedDisk disk) {
        List<byte[]> payloads = new ArrayList<>();
        try (var logs = logsOn(disk)) {
            logs.recover()
                    .forEach(log -> log.forEach(payload -> {
                        byte[] bytes = new byte[payload.remaining()];
                        payload.get(bytes);
                        payloads.add(bytes);
                    }));
        }
        return payloads;
    }

    /** The input is the log after its first block. */
    static final class Framing extends LogTargets {
        private static final int LENGTH = 8;
        private static final int SYNCED = 12;
        private static final int PAYLOAD = 16;

        private final byte[] original = new byte[FIRST_RECORD + 600];

        Framing() {
            try (DiskFile file = changed.open(StoreDirectory.LOG)) {
                assertTrue(file.read(0, original));
            }
        }

        @Override
        public List<byte[]> seeds() {
            return List.of(Arrays.copyOfRange(original, FIRST_RECORD, original.length));
        }

        @Override
        public boolean accepts(byte[] input) {
            byte[] log = Arrays.copyOf(original, Math.min(header.logs().firstBytes(), FIRST_RECORD + input.length));
            System.arraycopy(input, 0, log, FIRST_RECORD, log.length - FIRST_RECORD);
            repairChecksums(ByteBuffer.wrap(log));
            SimulatedDisk disk = killed.afterKill();
            disk.open(StoreDirectory.LOG).write(0, ByteBuffer.wrap(log));
            log = disk.contentsOf(StoreDirectory.LOG);
            try {
                int at = FIRST_RECORD;
                for (byte[] payload : payloadsOn(disk)) {
                    assertArrayEquals(Arrays.copyOfRange(log, at + PAYLOAD, at + PAYLOAD + payload.length), payload);
                    at += (PAYLOAD + payload.length + Integer.BYTES + 7) & -8;
                }
                return true;
            } catch (CorruptStoreException refused) {
                return false;
            }
        }

        /** Leaves a record alone if its synced offset is odd, so that the fuzzer can break a checksum too. */
        private void repairChecksums(ByteBuffer log) {
            for (int at = FIRST_RECORD; at + PAYLOAD + Integer.BYTES <= log.limit(); at += 8) {
                int length = log.getInt(at + LENGTH);
                boolean fits = length >= 0 && length <= log.limit() - at - PAYLOAD - Integer.BYTES;
                if (fits && log.getLong(at) == header.logs().firstSalt() + at && log.getInt(at + SYNCED) % 2 == 0) {
                    CRC32C crc = new CRC32C();
                    crc.update(log.slice(at, PAYLOAD + length));
                    log.putInt(at + PAYLOAD + length, (int) crc.getValue());
                }
            }
        }
    }

    /** The input is a record's payload, which is logged with a right checksum and then recovered. */
    static final class Records extends LogTargets {
        @Override
        public List<byte[]> seeds() {
            return payloadsOn(changed);
        }

        @Override
        public boolean accepts(byte[] input) {
            SimulatedDisk disk = killed.afterKill();
            try (var log = logsOn(disk)) {
                if (!log.fits(input.length)) {
                    return false;
                }
                log.append(ByteBuffer.wrap(input));
            }
            try (Store store = disk.openStore()) {
                long verified = store.verify().rows();
                long read = store.indexNames().stream()
                        .flatMap(name -> store.index(name).stream(Range.all()))
                        .count();
                assertEquals(verified, read);
                return true;
            } catch (CorruptStoreException refused) {
                assertEquals(0, disk.openFiles());
                return false;
            }
        }
    }
}
