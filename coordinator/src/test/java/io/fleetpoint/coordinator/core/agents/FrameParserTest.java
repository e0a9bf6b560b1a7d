package io.fleetpoint.coordinator.core.agents;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.UnknownFieldSet;
import io.fleetpoint.proto.link.Account;
import io.fleetpoint.proto.link.FromAgent;
import io.fleetpoint.proto.link.Heartbeat;
import java.util.Collections;
import org.junit.jupiter.api.Test;

class FrameParserTest {
    @Test
    void aHugeAccountIsCutDownAndStillSaysWhatDecidesTheVerdict() throws InvalidProtocolBufferException {
        Account.Builder account = Account.newBuilder()
                .setSafepointId(7)
                .setEnding(Account.HoldEnd.EXPIRED)
                .setDetail("d".repeat(100_000))
                .addAllHookFailures(Collections.nCopies(200_000, "x"));

        Account read = FrameParser.read(
                        FromAgent.newBuilder().setAccount(account).build().toByteString())
                .getAccount();

        assertThat(read.getSerializedSize()).isLessThan(2000);
        assertThat(read.getSafepointId()).isEqualTo(7);
        assertThat(read.getEnding()).isEqualTo(Account.HoldEnd.EXPIRED);
        assertThat(read.getHookFailuresCount()).isEqualTo(16);
    }

    @Test
    void fieldsOfALaterVersionAreNotKept() throws InvalidProtocolBufferException {
        Heartbeat.Builder heartbeat = Heartbeat.newBuilder()
                .setUnknownFields(UnknownFieldSet.newBuilder()
                        .mergeLengthDelimitedField(999, ByteString.copyFromUtf8("later"))
                        .build());

        FromAgent read = FrameParser.read(
                FromAgent.newBuilder().setHeartbeat(heartbeat).build().toByteString());

        assertThat(read.getHeartbeat()).isEqualTo(Heartbeat.getDefaultInstance());
    }
}
