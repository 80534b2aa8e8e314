package dev.tidemark.cli.measure;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.tidemark.cli.Main;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** One run of the command, as a user sees it. */
record GateRun(int exitCode, String out, String err) {
    static GateRun of(String... arguments) {
        StringWriter out = new StringWriter();
        StringWriter err = new StringWriter();
        String[] all = Stream.concat(Stream.of("gate"), Stream.of(arguments)).toArray(String[]::new);
        int exitCode = Main.run(new PrintWriter(out), new PrintWriter(err), all);
        return new GateRun(exitCode, out.toString(), err.toString());
    }

    static GateRun compare(Path dir, List<Entry> base, List<Entry> next, String... options) throws IOException {
        Path baseFile = Files.writeString(dir.resolve("base.json"), base.toString());
        Path nextFile = Files.writeString(dir.resolve("new.json"), next.toString());
        return of(Stream.concat(Stream.of(options), Stream.of(baseFile.toString(), nextFile.toString()))
                .toArray(String[]::new));
    }

    static GateRun compare(Path dir, Entry base, Entry next, String... options) throws IOException {
        return compare(dir, List.of(base), List.of(next), options);
    }

    JsonNode worstFinding() throws IOException {
        return new ObjectMapper().readTree(out).path("findings").path(0);
    }
}
