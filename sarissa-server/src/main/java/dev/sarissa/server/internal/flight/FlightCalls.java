package dev.sarissa.server.internal.flight;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.sarissa.InvalidInputException;
import dev.sarissa.SarissaException;
import dev.sarissa.server.internal.service.CallError;
import dev.sarissa.server.internal.service.ErrorKind;
import dev.sarissa.server.internal.service.Json;
import dev.sarissa.server.internal.service.Request;
import dev.sarissa.server.internal.service.TableService;
import java.lang.System.Logger;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.Executor;
import java.util.concurrent.Semaphore;
import org.apache.arrow.flight.Action;
import org.apache.arrow.flight.ActionType;
import org.apache.arrow.flight.Criteria;
import org.apache.arrow.flight.FlightDescriptor;
import org.apache.arrow.flight.FlightEndpoint;
import org.apache.arrow.flight.FlightInfo;
import org.apache.arrow.flight.FlightProducer;
import org.apache.arrow.flight.FlightProducer.ServerStreamListener;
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

    /** Rises when a change would break a client. */
    private static final int PROTOCOL = 1;

    private static final String HELLO = "hello";

    private final BufferAllocator allocator;
    private final Executor threads;
    private final Limits limits;
    private final Semaphore places;

    public FlightCalls(BufferAllocator allocator, Executor threads, Limits limits) {

        this.allocator = allocator;
        this.threads = threads;
        this.limits = limits;
        places = new Semaphore(limits.streams());
    }

    /** The calls that hold a place now. */
    public int running() {
        return limits.streams() - places.availablePermits();
    }

    /** A call's place is free again before its client hears of its end. */
    private <T> T admit(Callable<T> call) {
        if (!places.tryAcquire()) {
            throw Statuses.of(
                            ErrorKind.BUSY,
                            "The server is at its limit of %d streams. Try again, or start it with a higher one."
                                    .formatted(limits.streams()))
                    .asRuntimeException();
        }
        try {
            return call.call();
        } catch (Exception | Error e) {
            throw Statuses.of(e);
        } finally {
            places.release();
        }
    }

    @Override
    public void getStream(CallContext context, Ticket ticket, ServerStreamListener listener) {
        Download out = new Download(listener, allocator);
        TrackedCall call = TrackedCall.current();
        threads.execute(() -> {
            try {
                admit(() -> {
                    Request request = call.about(Request.parse(ticket.getBytes()));
                    call.name(TableService.readCall(request));
                    out.send(call.service().read(request));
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
            byte[] reply = Json.bytes(admit(() -> {
                UploadedRows rows = new UploadedRows(stream, allocator);
                TrackedCall call = TrackedCall.current();
                Request request = call.about(request(rows.descriptor()));
                call.name(TableService.writeCall(request));
                return call.service().write(request, rows);
            }));
            try (ArrowBuf metadata = allocator.buffer(reply.length)) {
                metadata.writeBytes(reply);
                replies.onNext(PutResult.metadata(metadata));
            }
            replies.onCompleted();
        };
    }

    @Override
    public void doAction(CallContext context, Action action, StreamListener<Result> listener) {
        TrackedCall call = TrackedCall.current();
        String type = action.getType();
        if (type.equals(HELLO) || call.service().hasAction(type)) {
            call.name(type);
        }
        Result result = new Result(Json.bytes(
                admit(() -> act(call.service(), type, call.about(Request.parse(action.getBody()))))));
        listener.onNext(result);
        listener.onCompleted();
    }

    private ObjectNode act(TableService service, String type, Request request) {
        return type.equals(HELLO)
                ? Json.object()
                        .put("protocol", PROTOCOL)
                        .put("max_message_bytes", limits.messageBytes())
                        .put("max_streams", limits.streams())
                : service.act(type, request);
    }

    @Override
    public void listActions(CallContext context, StreamListener<ActionType> listener) {
        listener.onNext(new ActionType(HELLO, "Gives the protocol's number and the server's limits."));
        TrackedCall.current()
                .service()
                .actions()
                .forEach((type, description) -> listener.onNext(new ActionType(type, description)));
        listener.onCompleted();
    }

    @Override
    public void listFlights(CallContext context, Criteria criteria, StreamListener<FlightInfo> listener) {
        TableService service = TrackedCall.current().service();
        admit(() -> {
            for (String name : service.tables()) {
                FlightDescriptor path = FlightDescriptor.path(name);
                try {
                    listener.onNext(info(path, service.whole(request(path))));
                } catch (SarissaException e) {
                    LOG.log(
                            Logger.Level.WARNING,
                            "The table {0} is not listed: {1}",
                            name,
                            CallError.of(e).kind().word());
                }
            }
            return listener;
        });
        listener.onCompleted();
    }

    @Override
    public FlightInfo getFlightInfo(CallContext context, FlightDescriptor descriptor) {
        TrackedCall call = TrackedCall.current();
        return admit(() -> info(descriptor, call.service().plan(call.about(request(descriptor)))));
    }

    @Override
    public SchemaResult getSchema(CallContext context, FlightDescriptor descriptor) {
        TrackedCall call = TrackedCall.current();
        return admit(() -> new SchemaResult(call.service().schema(call.about(request(descriptor)))));
    }

    /** A command, or a path that is just a table's name. */
    private static Request request(FlightDescriptor descriptor) {
        if (descriptor.isCommand()) {
            return Request.parse(descriptor.getCommand());
        }
        if (descriptor.getPath().size() != 1) {
            throw new InvalidInputException("A path must have one part, the name of a table.");
        }
        return Request.forTable(descriptor.getPath().get(0));
    }

    private static FlightInfo info(FlightDescriptor descriptor, TableService.Plan plan) {
        List<FlightEndpoint> endpoints = plan.tickets().stream()
                .map(ticket -> new FlightEndpoint(new Ticket(Json.bytes(ticket))))
                .toList();
        return FlightInfo.builder(plan.schema(), descriptor, endpoints)
                .setRecords(plan.rows())
                .setOrdered(true)
                .build();
    }
}
