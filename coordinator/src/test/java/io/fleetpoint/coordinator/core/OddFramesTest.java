package io.fleetpoint.coordinator.core;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.Message;
import io.fleetpoint.coordinator.core.model.Event;
import io.fleetpoint.coordinator.core.model.Moment;
import io.fleetpoint.coordinator.log.Snapshot;
import io.fleetpoint.proto.link.FromAgent;
import io.fleetpoint.proto.link.ToAgent;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

/** Agents send frames of every kind, filled with extreme values, into open stages. The rig fails on any exception. */
class OddFramesTest {
    private static final List<OperationBuilder> WORK = List.of(
            OperationBuilder.action("flush").param("parts", "3"),
            OperationBuilder.action("flush").mode("safepoint"),
            OperationBuilder.of("gc").gates("db"),
            OperationBuilder.of("thread-dump"),
            OperationBuilder.of("force-safepoint"));

    private Random random;
    private long safepointId;

    @Test
    void noFrameMakesTheCoreThrow() {
        int reports = 0;
        for (int seed = 0; seed < Integer.getInteger("frames.seeds", 60); seed++) {
            random = new Random(seed);
            CoreHarness rig = new CoreHarness();
            List<ScriptedAgent> agents = List.of(rig.join("a", "billing"), rig.join("b", "billing"));
            for (int step = 0; step < 200; step++) {
                step(rig, agents.get(random.nextInt(2)));
            }
            rig.roster();
            rig.core.gauges(new Moment(0, 0));
            reports += rig.reports.size();

            Snapshot state = rig.core.snapshot();
            VmThread follower = new VmThread(effect -> {});
            follower.on(new Event.Committed(rig.log), new Moment(0, 0));
            assertThat(follower.snapshot()).as("seed %d", seed).isEqualTo(state);
        }

        assertThat(reports).as("stages that the frames took to their end").isGreaterThan(60);
    }

    private void step(CoreHarness rig, ScriptedAgent agent) {
        if (agent.connection == 0) {
            agent.connect();
        }
        switch (random.nextInt(16)) {
            case 0 -> rig.submit(pick(WORK));
            case 1 -> rig.pause("*");
            case 2 -> rig.pass(500);
            case 3, 4 -> agent.seal();
            case 5 -> agent.beat();
            case 6 -> {
                byte[] noise = new byte[random.nextInt(12)];
                random.nextBytes(noise);
                rig.send(new Event.Frame(rig.next(), ByteString.copyFrom(noise)));
            }
            default -> say(rig, agent);
        }
    }

    private void say(CoreHarness rig, ScriptedAgent agent) {
        List<ToAgent> closes = agent.heard(ToAgent.BodyCase.CLOSE);
        safepointId =
                closes.isEmpty() ? 0 : closes.get(closes.size() - 1).getClose().getSafepointId();
        FromAgent.Builder frame = FromAgent.newBuilder();
        FieldDescriptor body = pick(FromAgent.getDescriptor().getFields());
        frame.setField(body, value(frame, body));
        if (frame.hasDone() && !agent.heard(ToAgent.BodyCase.RUN).isEmpty()) {
            frame.getDoneBuilder()
                    .setTicket(agent.last(ToAgent.BodyCase.RUN).getRun().getTicket());
        }
        rig.send(new Event.Frame(
                frame.hasHello() ? rig.next() : agent.connection, frame.build().toByteString()));
    }

    private Object value(Message.Builder owner, FieldDescriptor field) {
        return switch (field.getJavaType()) {
            case MESSAGE -> fill(owner.newBuilderForField(field));
            case STRING -> pick(List.of("", "db", "flush", "a", "*", "\n\0", "\ud83d\ude00".repeat(600)));
            case LONG ->
                field.getName().matches("safepoint_id|sealed_under") && random.nextInt(4) > 0
                        ? safepointId
                        : pick(List.of(0L, 1L, -1L, 1L << 32, Long.MIN_VALUE, Long.MAX_VALUE));
            case INT -> pick(List.of(0, 1, -1, Integer.MIN_VALUE, Integer.MAX_VALUE));
            case BOOLEAN -> random.nextBoolean();
            case ENUM -> field.getEnumType().findValueByNumberCreatingIfUnknown(random.nextInt(7));
            default -> field.getDefaultValue();
        };
    }

    private Message fill(Message.Builder message) {
        for (FieldDescriptor field : message.getDescriptorForType().getFields()) {
            if (field.isRepeated()) {
                for (int left = pick(List.of(0, 0, 1, 2, 17)); left > 0; left--) {
                    message.addRepeatedField(field, value(message, field));
                }
            } else if (random.nextInt(5) > 0) {
                message.setField(field, value(message, field));
            }
        }
        return message.build();
    }

    private <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
