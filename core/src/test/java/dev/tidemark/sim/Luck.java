package dev.tidemark.sim;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.SplittableRandom;

/**
 * Decides what one crash keeps of the unsynced work. Each crash draws its own odds, because faults hide at the
 * extremes: nothing kept, everything kept, or everything but one write.
 */
final class Luck {
    private static final int SECTOR_BYTES = 512;
    private static final double[] KEEP_ODDS = {0, 0.1, 0.5, 0.5, 0.9, 0.98, 1};
    private static final double[] TEAR_ODDS = {0, 0, 0.1, 0.5, 1};

    private final SplittableRandom random;
    private final double keepOdds;
    private final double tearOdds;

    Luck(SplittableRandom random) {
        this.random = random;
        keepOdds = KEEP_ODDS[random.nextInt(KEEP_ODDS.length)];
        tearOdds = TEAR_ODDS[random.nextInt(TEAR_ODDS.length)];
    }

    boolean keeps() {
        return random.nextDouble() < keepOdds;
    }

    /** Copies some of {@code source} over {@code bytes}: its start, its end, or scattered words. */
    void overwritePart(byte[] bytes, ByteBuffer source) {
        int shape = random.nextInt(3);
        int cut = random.nextInt(bytes.length);
        boolean isStored = false;
        for (int at = 0; at < bytes.length; at++) {
            if (shape < 2) {
                isStored = (at < cut) == (shape == 0);
            } else if (at % Long.BYTES == 0) {
                isStored = keeps();
            }
            bytes[at] = isStored ? source.get(at) : bytes[at];
        }
    }

    /** One of the values that something has had since its last sync, the synced one first. */
    <T> T pick(List<T> history) {
        if (keeps()) {
            return history.get(history.size() - 1);
        }
        return history.get(keepOdds == 0 ? 0 : random.nextInt(Math.max(1, history.size() - 1)));
    }

    /** As {@link #pick}, but each sector may come from another version, and may itself be cut between two. */
    byte[] pickBlock(List<byte[]> history) {
        if (random.nextDouble() >= tearOdds) {
            return pick(history);
        }
        byte[] torn = new byte[Inode.BLOCK_BYTES];
        for (int start = 0; start < torn.length; start += SECTOR_BYTES) {
            int cut = random.nextInt(3) == 0 ? random.nextInt(SECTOR_BYTES) : SECTOR_BYTES;
            System.arraycopy(pick(history), start, torn, start, cut);
            System.arraycopy(pick(history), start + cut, torn, start + cut, SECTOR_BYTES - cut);
        }
        return torn;
    }
}
