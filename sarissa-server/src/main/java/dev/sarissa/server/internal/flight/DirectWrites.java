package dev.sarissa.server.internal.flight;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelOutboundHandlerAdapter;
import io.netty.channel.ChannelPromise;
import io.netty.channel.ServerChannel;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.util.concurrent.PromiseCombiner;
import java.nio.ByteBuffer;

/**
 * Hands a batch's buffers to the socket one by one. Flight joins them to a header on the heap, and Netty copies the
 * whole of any buffer that is partly there.
 */
public final class DirectWrites extends ChannelOutboundHandlerAdapter {
    /** Below this, a copy costs less than a further write. */
    private static final int MEAN_PART_BYTES_MIN = 4 << 10;

    private DirectWrites() {}

    /** A listening channel whose connections write this way. */
    public static ServerChannel listener() {
        ServerChannel channel = new NioServerSocketChannel();
        channel.pipeline().addFirst(new ChannelInboundHandlerAdapter() {
            @Override
            public void channelRead(ChannelHandlerContext context, Object connection) {
                ((Channel) connection).pipeline().addFirst(new DirectWrites());
                context.fireChannelRead(connection);
            }
        });
        return channel;
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // The promise carries the result.
    public void write(ChannelHandlerContext context, Object message, ChannelPromise promise) {
        if (!(message instanceof ByteBuf whole)
                || whole.isDirect()
                || whole.readableBytes() / MEAN_PART_BYTES_MIN < whole.nioBufferCount()) {
            context.write(message, promise);
            return;
        }
        // The parts do not own their memory, so the whole is kept until each has been written or has failed.
        ChannelPromise written = promise.unvoid().addListener(done -> whole.release());
        PromiseCombiner parts = new PromiseCombiner(context.executor());
        for (ByteBuffer part : whole.nioBuffers()) {
            parts.add(context.write(Unpooled.wrappedBuffer(part)));
        }
        parts.finish(written);
    }
}
