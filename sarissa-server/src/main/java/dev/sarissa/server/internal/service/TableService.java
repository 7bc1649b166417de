package dev.sarissa.server.internal.service;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.sarissa.Session;
import java.util.List;
import java.util.Map;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.Schema;

/** The calls of one caller on the tables under one root. It is thread-safe, and all its state is in the store. */
public final class TableService {
    private final Catalog catalog;
    private final BufferAllocator allocator;
    private final Actions actions;

    /** Where a request may point, besides at a table. */
    public enum Reach {
        /** At directories under the root. The caller need not be allowed all that this process is. */
        ROOT,
        /** At any path, URI or coordinator. The caller is this process. */
        ANYWHERE
    }

    /**
     * A scan, cut into parts.
     *
     * @param rows their number, or -1 if counting them would take a read
     * @param tickets requests that together read the rows, in order
     */
    public record Plan(Schema schema, long rows, List<ObjectNode> tickets) {}

    public TableService(Session session, String root, Reach reach, Grant grant, BufferAllocator allocator) {
        this.allocator = allocator;
        catalog = Catalog.of(grant.name().isEmpty() ? session : session.withAuthor(grant.name()), root, reach, grant);
        actions = new Actions(catalog);
    }

    /** The description of each action, by its type. */
    public Map<String, String> actions() {
        return actions.descriptions();
    }

    public Grant grant() {
        return catalog.grant();
    }

    public boolean hasAction(String type) {
        return actions.has(type);
    }

    /** The name of a call that returns rows, such as {@code get.scan}. It refuses an unknown one. */
    public static String readCall(Request request) {
        return Reads.call(request);
    }

    /** The same for one that takes rows, such as {@code put.append}. */
    public static String writeCall(Request request) {
        return Writes.call(request);
    }

    /** A call that moves no rows. */
    public ObjectNode act(String type, Request request) {
        return new Actions(catalog.boundTo(request)).run(type, request);
    }

    /** A call that returns rows. The reader never writes to the buffers of a batch that it has passed on. */
    public ArrowReader read(Request request) {
        return new Reads(catalog.boundTo(request), allocator).open(request);
    }

    /** A call that takes rows. */
    public ObjectNode write(Request request, IncomingRows rows) {
        return new Writes(catalog.boundTo(request), allocator).run(request, rows);
    }

    public List<String> tables() {
        return catalog.names();
    }

    public Plan plan(Request request) {
        return RequestedScan.planned(catalog.boundTo(request), request).plan();
    }

    /** The whole scan as one part, which takes no planning. */
    public Plan whole(Request request) {
        return RequestedScan.planned(catalog.boundTo(request), request).whole();
    }

    public Schema schema(Request request) {
        return RequestedScan.planned(catalog.boundTo(request), request).scan().schema();
    }
}
