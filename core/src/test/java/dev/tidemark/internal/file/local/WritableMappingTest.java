package dev.tidemark.internal.file.local;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.util.Random;
import org.junit.jupiter.api.Test;

class WritableMappingTest {
    /** No test can time a fault between two copies. Here the source overlaps the target, so it changes under the write. */
    @Test
    void aWriteThatDoesNotReadBackIsRefused() {
        byte[] shared = new byte[256];
        new Random(1).nextBytes(shared);
        WritableMapping mapping = new WritableMapping(ByteBuffer.wrap(shared));
        ByteBuffer source = ByteBuffer.wrap(shared).slice(0, 64);

        assertThat(mapping.tryWrite(128, source)).isTrue();
        assertThat(mapping.tryWrite(16, source)).isFalse();
    }
}
