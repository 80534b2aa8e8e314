package org.apache.kafka.streams.state.internals;

import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.streams.processor.StateStore;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** Kafka's suites build a second store without closing the first. So each gets its own name, and all are closed. */
final class SuiteStores implements AfterEachCallback {
    private final List<StateStore> built = new ArrayList<>();

    String nextName() {
        return "store-" + built.size();
    }

    <S extends StateStore> S add(S store) {
        built.add(store);
        return store;
    }

    @Override
    public void afterEach(ExtensionContext context) {
        built.stream().filter(StateStore::isOpen).forEach(StateStore::close);
    }
}
