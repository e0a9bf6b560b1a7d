package io.fleetpoint.coordinator.dump;

import io.fleetpoint.proto.Text;
import java.io.IOException;
import java.io.Writer;
import java.util.List;

/** Collapsed stacks, as flame graph tools read them: the methods from the outermost in, then a count. */
final class CollapsedWriter {
    private CollapsedWriter() {}

    static void write(FleetDump fleet, Writer out) throws IOException {
        for (FleetDump.Group group : fleet.groups()) {
            List<String> frames = group.frames().isEmpty() ? List.of("[" + group.kind() + "]") : group.frames();
            for (int i = frames.size() - 1; i >= 0; i--) {
                out.write(Text.oneLine(FrameText.method(frames.get(i)))
                        .replace(';', '_')
                        .replace(' ', '_'));
                out.write(i == 0 ? ' ' : ';');
            }
            out.write(group.count() + "\n");
        }
    }
}
