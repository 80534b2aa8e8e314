package dev.tidemark.gate.jmh;

import static java.util.stream.Collectors.joining;

import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * What makes two results measurements of the same thing. Parameters keep the file's order, which equality ignores.
 * It prints as {@code a.b.Pages.read (avgt, rows=50, 4 threads)}.
 *
 * @param name the method's full name, with its package and class
 */
public record BenchmarkId(String name, Mode mode, Map<String, String> params, int threads) {
    public BenchmarkId {
        params = Collections.unmodifiableMap(new LinkedHashMap<>(params));
    }

    /** The class and the method, without the package. */
    public String shortName() {
        return name.substring(name.lastIndexOf('.', name.lastIndexOf('.') - 1) + 1);
    }

    /** Everything but the name: {@code avgt, rows=50, 4 threads}. */
    public String variant() {
        String values = params.entrySet().stream()
                .map(param -> ", " + param.getKey() + "=" + param.getValue())
                .collect(joining());
        return mode.label() + values + (threads == 1 ? "" : ", " + threads + " threads");
    }

    @Override
    public String toString() {
        return name + " (" + variant() + ")";
    }
}
