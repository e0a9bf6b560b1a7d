package io.fleetpoint.coordinator.events;

import io.fleetpoint.coordinator.api.Change;
import io.fleetpoint.coordinator.api.ProblemException;
import io.fleetpoint.proto.Text;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A change's place in the log, which is the same on every node. */
public record EventId(long position, int ordinal) implements Comparable<EventId> {
    private static final Pattern FORM = Pattern.compile("(\\d{1,18})(?:-(\\d{1,9}))?");

    /** After every change of the record at this position. */
    public static EventId after(long position) {
        return new EventId(position, Integer.MAX_VALUE);
    }

    public static EventId of(Change change) {
        return new EventId(change.position(), change.ordinal());
    }

    public static EventId parse(String text) {
        Matcher form = FORM.matcher(text);
        if (!form.matches()) {
            throw new ProblemException(400, "Last-Event-ID: " + Text.quote(text) + " is not the id of an event");
        }
        long position = Long.parseLong(form.group(1));
        return form.group(2) == null ? after(position) : new EventId(position, Integer.parseInt(form.group(2)));
    }

    @Override
    public int compareTo(EventId other) {
        return position != other.position
                ? Long.compare(position, other.position)
                : Integer.compare(ordinal, other.ordinal);
    }

    @Override
    public String toString() {
        return ordinal == Integer.MAX_VALUE ? Long.toString(position) : position + "-" + ordinal;
    }
}
