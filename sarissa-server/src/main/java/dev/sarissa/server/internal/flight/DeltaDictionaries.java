package dev.sarissa.server.internal.flight;

import dev.sarissa.InvalidInputException;
import io.grpc.Context;
import io.grpc.Contexts;
import io.grpc.ForwardingServerCallListener;
import io.grpc.Metadata;
import io.grpc.ServerCall;
import io.grpc.ServerCallHandler;
import io.grpc.ServerInterceptor;
import java.lang.reflect.Method;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.arrow.flatbuf.DictionaryBatch;
import org.apache.arrow.flatbuf.MessageHeader;
import org.apache.arrow.vector.ipc.message.MessageMetadataResult;

/**
 * Notes when a client sends an addition to a dictionary. Flight's Java library takes one for the whole dictionary, so
 * indices would name the wrong values. It shows a message's header only through a class that is not public.
 */
public final class DeltaDictionaries implements ServerInterceptor {
    private static final Context.Key<AtomicBoolean> SEEN = Context.key("delta dictionary");
    private static final Method HEADER = header();

    private static Method header() {
        try {
            Method method =
                    Class.forName("org.apache.arrow.flight.ArrowMessage").getDeclaredMethod("asSchemaMessage");
            method.setAccessible(true);
            return method;
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("This release of Arrow Flight is not the one that Sarissa was built with", e);
        }
    }

    /** Refuses the current call if it has had one. A message is seen here before its stream can pass it on. */
    static void checkNone() {
        AtomicBoolean seen = SEEN.get();
        if (seen != null && seen.get()) {
            throw new InvalidInputException(
                    "The stream adds to a dictionary, which the server cannot follow. Send each dictionary whole.");
        }
    }

    @Override
    public <Q, R> ServerCall.Listener<Q> interceptCall(
            ServerCall<Q, R> call, Metadata headers, ServerCallHandler<Q, R> next) {
        AtomicBoolean seen = new AtomicBoolean();
        return new ForwardingServerCallListener.SimpleForwardingServerCallListener<>(
                Contexts.interceptCall(Context.current().withValue(SEEN, seen), call, headers, next)) {
            @Override
            public void onMessage(Q message) {
                if (HEADER.getDeclaringClass().isInstance(message) && isDelta(message)) {
                    seen.set(true);
                }
                super.onMessage(message);
            }
        };
    }

    private static boolean isDelta(Object message) {
        try {
            return HEADER.invoke(message) instanceof MessageMetadataResult header
                    && header.headerType() == MessageHeader.DictionaryBatch
                    && header.getMessage().header(new DictionaryBatch()) instanceof DictionaryBatch batch
                    && batch.isDelta();
        } catch (IndexOutOfBoundsException malformed) {
            return false; // The stream fails as it reads the same header.
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("Cannot read the header of a Flight message", e);
        }
    }
}
