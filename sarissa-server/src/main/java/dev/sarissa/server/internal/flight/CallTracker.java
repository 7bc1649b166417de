package dev.sarissa.server.internal.flight;

import io.grpc.Context;
import io.grpc.Contexts;
import io.grpc.ForwardingServerCall;
import io.grpc.ForwardingServerCallListener;
import io.grpc.Grpc;
import io.grpc.Metadata;
import io.grpc.ServerCall;
import io.grpc.ServerCallHandler;
import io.grpc.ServerInterceptor;
import io.grpc.Status;
import java.net.InetSocketAddress;
import java.util.function.Consumer;

/** Reports each call once, however it ends. It must come before the {@link TokenCheck}, so that it sees refusals too. */
public record CallTracker(Consumer<CallRecord> observer) implements ServerInterceptor {
    @Override
    public <Q, R> ServerCall.Listener<Q> interceptCall(
            ServerCall<Q, R> call, Metadata headers, ServerCallHandler<Q, R> next) {
        String peer = call.getAttributes().get(Grpc.TRANSPORT_ATTR_REMOTE_ADDR) instanceof InetSocketAddress address
                ? address.getHostString()
                : "";
        TrackedCall tracked =
                new TrackedCall(String.valueOf(call.getMethodDescriptor().getBareMethodName()), peer, observer);
        ServerCall<Q, R> watched = new ForwardingServerCall.SimpleForwardingServerCall<>(call) {
            @Override
            public void close(Status status, Metadata trailers) {
                tracked.end(status);
                super.close(status, trailers);
            }
        };
        return new ForwardingServerCallListener.SimpleForwardingServerCallListener<>(Contexts.interceptCall(
                Context.current().withValue(TrackedCall.CURRENT, tracked), watched, headers, next)) {
            @Override
            public void onCancel() {
                tracked.end(Status.CANCELLED);
                super.onCancel();
            }

            /** If gRPC itself refuses a message, it ends the call with no other notice. */
            @Override
            public void onComplete() {
                tracked.end(Status.UNKNOWN);
                super.onComplete();
            }
        };
    }
}
