package io.fleetpoint.coordinator.loop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.fleetpoint.coordinator.core.model.Effect;
import io.fleetpoint.coordinator.core.model.Permissions;
import io.fleetpoint.coordinator.core.model.Request;
import io.vertx.core.Vertx;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;

class SwitchboardTest {
    private final List<String> trace = new CopyOnWriteArrayList<>();
    private Switchboard switchboard;

    @Test
    void eachReadIsSentBeforeTheNextIsMadeAndOneWhoseCallerLeftIsNotMade() {
        Vertx vertx = Vertx.vertx();
        try {
            CoreLoop loop = new CoreLoop(
                    vertx.getOrCreateContext(),
                    effect -> {
                        trace.add("made");
                        switchboard.answer(((Effect.Answer) effect).caller(), ((Effect.Answer) effect).reply());
                    },
                    bug -> trace.add("bug"));
            switchboard = new Switchboard(loop, () -> false);

            loop.execute(() -> {
                read("first");
                read("second").leave().run();
                read("third");
            });

            await().until(() -> trace.contains("third"));
            assertThat(trace).containsExactly("made", "first", "made", "third");
        } finally {
            vertx.close().await();
        }
    }

    private Switchboard.Asking read(String name) {
        Switchboard.Asking asking = switchboard.ask(new Request.ListAgents(""), Permissions.ALL);
        asking.reply().onSuccess(reply -> trace.add(name));
        return asking;
    }
}
