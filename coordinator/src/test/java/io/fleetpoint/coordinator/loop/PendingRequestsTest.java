package io.fleetpoint.coordinator.loop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.fleetpoint.coordinator.core.model.Effect;
import io.fleetpoint.coordinator.core.model.Permissions;
import io.fleetpoint.coordinator.core.model.Request;
import io.vertx.core.Vertx;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;

class PendingRequestsTest {
    private final List<String> trace = new CopyOnWriteArrayList<>();
    private PendingRequests pendingRequests;

    @Test
    void eachReadIsSentBeforeTheNextIsMadeAndOneWhoseCallerLeftIsNotMade() {
        Vertx vertx = Vertx.vertx();
        try {
            CoreLoop loop = new CoreLoop(
                    vertx.getOrCreateContext(),
                    List.of(),
                    Duration.ZERO,
                    effect -> {
                        trace.add("made");
                        pendingRequests.answer(((Effect.Answer) effect).caller(), ((Effect.Answer) effect).reply());
                    },
                    bug -> trace.add("bug"));
            pendingRequests = new PendingRequests(loop, () -> false);

            loop.execute(() -> {
                read("first");
                read("second").cancel().run();
                read("third");
            });

            await().until(() -> trace.contains("third"));
            assertThat(trace).containsExactly("made", "first", "made", "third");
        } finally {
            vertx.close().await();
        }
    }

    private PendingRequests.Pending read(String name) {
        PendingRequests.Pending pending = pendingRequests.ask(new Request.ListAgents(""), Permissions.ALL);
        pending.reply().onSuccess(reply -> trace.add(name));
        return pending;
    }
}
