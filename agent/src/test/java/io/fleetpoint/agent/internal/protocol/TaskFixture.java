package io.fleetpoint.agent.internal.protocol;

import io.fleetpoint.proto.link.Run;
import io.fleetpoint.proto.link.Ticket;
import java.util.Map;

/** Makes tasks for the tests of handlers. */
public final class TaskFixture {
    private TaskFixture() {}

    /** A task that was asked for at this {@link System#nanoTime}. */
    public static Task task(String type, Map<String, String> params, long requestedNanos) {
        Run.Builder run = Run.newBuilder().setTicket(Ticket.newBuilder().setOperationId(7));
        return new Task(
                run.setType(type).setTimeoutMillis(600_000).putAllParams(params).build(), requestedNanos);
    }

    public static Task jobWithRoom(String type, long roomBytes) {
        return new Task(Run.newBuilder().setType(type).setRoomBytes(roomBytes).build(), 0);
    }
}
