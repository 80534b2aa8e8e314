package dev.tidemark.damage;

import static dev.tidemark.damage.Specimen.BLOCK_BYTES;

import dev.tidemark.internal.store.StoreDirectory;
import java.util.Arrays;
import java.util.SplittableRandom;

/** The ways in which disks, and people, damage a file. */
enum Harm {
    FLIPPED_BIT,
    /** Aims at the headers' fields, the logs' records and seals, and the last bytes of pages, which a blind flip seldom hits. */
    FLIPPED_BIT_IN_STRUCTURE,
    GARBLED_RUN,
    ZEROED_SECTOR,
    ZEROED_PAGE,
    SWAPPED_PAGES,
    MISDIRECTED_WRITE,
    LOST_WRITE,
    TRUNCATED,
    TRUNCATED_AT_A_PAGE,
    MISSING;

    private static final int SECTOR_BYTES = 512;

    /** Returns the damaged file, or null if it is gone. */
    byte[] applyTo(Specimen specimen, String name, SplittableRandom random) {
        byte[] bytes = specimen.file(name);
        if (bytes.length == 0) {
            return this == MISSING ? null : bytes;
        }
        // A blind choice seldom hits the image's few pages.
        int[] image = specimen.imagePages();
        int at = name.equals(StoreDirectory.DATA) && image.length > 0 && random.nextInt(5) == 0
                ? image[random.nextInt(image.length)] * BLOCK_BYTES + random.nextInt(BLOCK_BYTES)
                : random.nextInt(bytes.length);
        int page = at & -BLOCK_BYTES;
        int otherPage = random.nextInt(bytes.length) & -BLOCK_BYTES;
        return switch (this) {
            case FLIPPED_BIT -> flip(bytes, at, random);
            case FLIPPED_BIT_IN_STRUCTURE -> flip(bytes, structureIn(specimen, name, page, random), random);
            case GARBLED_RUN -> overwrite(bytes, at, noise(1 + random.nextInt(2 * BLOCK_BYTES), random));
            case ZEROED_SECTOR -> overwrite(bytes, at & -SECTOR_BYTES, new byte[SECTOR_BYTES]);
            case ZEROED_PAGE -> overwrite(bytes, page, new byte[BLOCK_BYTES]);
            case SWAPPED_PAGES -> swap(bytes, page, otherPage);
            case MISDIRECTED_WRITE -> overwrite(bytes, page, pageOf(bytes, otherPage));
            case LOST_WRITE -> overwrite(bytes, page, pageOf(specimen.earlierFile(name), page));
            case TRUNCATED -> Arrays.copyOf(bytes, at);
            case TRUNCATED_AT_A_PAGE -> Arrays.copyOf(bytes, random.nextInt(4) == 0 ? 0 : page);
            case MISSING -> null;
        };
    }

    private static int structureIn(Specimen specimen, String name, int page, SplittableRandom random) {
        if (!name.equals(StoreDirectory.DATA)) {
            int end = Math.min(specimen.logEnd(), specimen.file(name).length);
            return random.nextInt(8) == 0 ? SECTOR_BYTES + random.nextInt(16) : random.nextInt(BLOCK_BYTES - 8, end);
        }
        return random.nextBoolean()
                ? random.nextInt(2) * BLOCK_BYTES + random.nextInt(92)
                : page + BLOCK_BYTES - 1 - random.nextInt(16);
    }

    private static byte[] flip(byte[] bytes, int at, SplittableRandom random) {
        bytes[at] ^= (byte) (1 << random.nextInt(8));
        return bytes;
    }

    private static byte[] noise(int length, SplittableRandom random) {
        byte[] noise = new byte[length];
        random.nextBytes(noise);
        return noise;
    }

    private static byte[] swap(byte[] bytes, int one, int other) {
        byte[] saved = pageOf(bytes, one);
        return overwrite(overwrite(bytes, one, pageOf(bytes, other)), other, saved);
    }

    private static byte[] pageOf(byte[] bytes, int start) {
        return start < bytes.length ? Arrays.copyOfRange(bytes, start, start + BLOCK_BYTES) : new byte[BLOCK_BYTES];
    }

    private static byte[] overwrite(byte[] bytes, int at, byte[] with) {
        System.arraycopy(with, 0, bytes, at, Math.min(with.length, bytes.length - at));
        return bytes;
    }
}
