package io.fleetpoint.coordinator.raft;

import org.apache.ratis.proto.RaftProtos.RequestVoteReplyProto;
import org.apache.ratis.thirdparty.io.grpc.ForwardingServerCall;
import org.apache.ratis.thirdparty.io.grpc.ServerCall;

/**
 * Clears two fields of the replies that Ratis sends to a candidate, since Ratis has no setting for either. The vote
 * itself and its term are never changed.
 *
 * <ul>
 *   <li>{@code lastEntry} lets the candidate ignore the vote of an empty log. Without it Ratis counts the vote, as it
 *       does for a voter of an older version. {@link AdmissionRules} says why that is safe and needed.
 *   <li>{@code shouldShutdown} stops a candidate that is no longer a voter. Here such a node is being replaced: it
 *       restarted while catching up, and the part of the log that it has still lists it as a voter.
 * </ul>
 */
final class VoteReplyFilter<Q, A> extends ForwardingServerCall.SimpleForwardingServerCall<Q, A> {
    VoteReplyFilter(ServerCall<Q, A> call) {
        super(call);
    }

    @Override
    @SuppressWarnings("unchecked") // The replacement has the type of the message that it replaces.
    public void sendMessage(A message) {
        super.sendMessage(message instanceof RequestVoteReplyProto reply ? (A) filter(reply) : message);
    }

    private static RequestVoteReplyProto filter(RequestVoteReplyProto reply) {
        return reply.toBuilder().clearLastEntry().clearShouldShutdown().build();
    }
}
