package dev.sarissa.server.internal;

import dev.sarissa.SarissaException;
import java.lang.System.Logger;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.Executor;
import java.util.concurrent.Semaphore;
import org.apache.arrow.flight.Action;
import org.apache.arrow.flight.ActionType;
import org.apache.arrow.flight.Criteria;
import org.apache.arrow.flight.FlightDescriptor;
import org.apache.arrow.flight.FlightInfo;
import org.apache.arrow.flight.FlightProducer;
import org.apache.arrow.flight.FlightStream;
import org.apache.arrow.flight.PutResult;
import org.apache.arrow.flight.Result;
import org.apache.arrow.flight.SchemaResult;
import org.apache.arrow.flight.Ticket;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;

/** Admits Flight calls up to a limit, hands them on, and turns their failures into statuses. */
public final class FlightCalls implements FlightProducer {
    private static final Logger LOG = System.getLogger(FlightCalls.class.getName());

    private final Catalog catalog;
    private final BufferAllocator allocator;
    private final Executor threads;
    private final int maxStreams;
    private final Semaphore places;
    private final Actions actions;

    public FlightCalls(Catalog catalog, BufferAllocator allocator, Executor threads, Limits limits) {
        this.catalog = catalog;
        this.allocator = allocator;
        this.threads = threads;
        maxStreams = limits.streams();
        places = new Semaphore(maxStreams);
        actions = new Actions(catalog, limits);
    }

    /** A call's place is free again before its client hears of its end. */
    private <T> T admit(Callable<T> call) {
        if (!places.tryAcquire()) {
            throw ErrorKind.BUSY
                    .status("The server is at its limit of %d streams. Try again, or start it with a higher one."
                            .formatted(maxStreams))
                    .asRuntimeException();
        }
        try {
            return call.call();
        } catch (Exception | Error e) {
            throw ErrorKind.of(e);
        } finally {
            places.release();
        }
    }

    @Override
    public void getStream(CallContext context, Ticket ticket, ServerStreamListener listener) {
        Download out = new Download(listener, allocator);
        threads.execute(() -> {
            try {
                admit(() -> {
                    new Reads(catalog, allocator).run(Request.parse(ticket.getBytes()), out);
                    return out;
                });
                listener.completed();
            } catch (RuntimeException e) {
                listener.error(e);
            }
        });
    }

    @Override
    public Runnable acceptPut(CallContext context, FlightStream stream, StreamListener<PutResult> replies) {
        return () -> {
            byte[] reply =
                    Json.bytes(admit(() -> new Writes(catalog, allocator).run(new UploadedRows(stream, allocator))));
            try (ArrowBuf metadata = allocator.buffer(reply.length)) {
                metadata.writeBytes(reply);
                replies.onNext(PutResult.metadata(metadata));
            }
            replies.onCompleted();
        };
    }

    @Override
    public void doAction(CallContext context, Action action, StreamListener<Result> listener) {
        Result result =
                new Result(Json.bytes(admit(() -> actions.run(action.getType(), Request.parse(action.getBody())))));
        reply(List.of(result), listener);
    }

    @Override
    public void listActions(CallContext context, StreamListener<ActionType> listener) {
        reply(actions.types(), listener);
    }

    @Override
    public void listFlights(CallContext context, Criteria criteria, StreamListener<FlightInfo> listener) {
        admit(() -> {
            for (String name : catalog.names()) {
                FlightDescriptor path = FlightDescriptor.path(name);
                try {
                    listener.onNext(RequestedScan.of(catalog, Request.of(path)).whole(path));
                } catch (SarissaException e) {
                    LOG.log(Logger.Level.WARNING, "The table {0} is not listed: {1}", name, e.getMessage());
                }
            }
            return listener;
        });
        listener.onCompleted();
    }

    @Override
    public FlightInfo getFlightInfo(CallContext context, FlightDescriptor descriptor) {
        return admit(() -> query(descriptor).plan(descriptor));
    }

    @Override
    public SchemaResult getSchema(CallContext context, FlightDescriptor descriptor) {
        return admit(() -> new SchemaResult(query(descriptor).scan().schema()));
    }

    private RequestedScan query(FlightDescriptor descriptor) {
        return RequestedScan.of(catalog, Request.of(descriptor).allow(RequestedScan.FIELDS, "part_rows"));
    }

    private static <T> void reply(List<T> messages, StreamListener<T> listener) {
        messages.forEach(listener::onNext);
        listener.onCompleted();
    }
}
