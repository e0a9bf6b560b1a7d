package io.fleetpoint.agent.internal.link;

import io.fleetpoint.proto.Text;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.net.ProtocolException;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The status and headers of an HTTP answer. Header names are in lower case. */
record ResponseHead(int status, Map<String, String> headers) {
    private static final int MAX_BYTES = 16_384;
    private static final Pattern STATUS_LINE = Pattern.compile("HTTP/1\\.[01] ([0-9]{3})( .*)?");

    /** Reads no further than the blank line. */
    static ResponseHead read(InputStream in) throws IOException {
        StringBuilder head = new StringBuilder();
        while (head.indexOf("\r\n\r\n", head.length() - 4) < 0) {
            int next = in.read();
            if (next < 0) {
                throw new EOFException("it closed the connection without an HTTP answer");
            }
            if (head.length() == MAX_BYTES) {
                throw new ProtocolException("the head of its answer is longer than " + MAX_BYTES + " bytes");
            }
            head.append((char) next);
        }
        List<String> lines = head.toString().lines().toList();
        Matcher status = STATUS_LINE.matcher(lines.get(0));
        if (!status.matches()) {
            throw new ProtocolException("its answer is not HTTP: " + Text.quote(lines.get(0)));
        }
        Map<String, String> headers = new HashMap<>();
        for (String line : lines.subList(1, lines.size())) {
            int colon = line.indexOf(':');
            if (colon > 0) {
                headers.put(
                        line.substring(0, colon).toLowerCase(Locale.ROOT),
                        line.substring(colon + 1).strip());
            }
        }
        return new ResponseHead(Integer.parseInt(status.group(1)), headers);
    }

    /** Empty if it is absent. */
    String header(String name) {
        return headers.getOrDefault(name.toLowerCase(Locale.ROOT), "");
    }
}
