package io.gmp.bench.net;

import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.util.ResourceLeakDetector;

/** Netty's NIO transport, with no codec, no leak detection and no promises. */
@SuppressWarnings("FutureReturnValueIgnored")
final class NettyServer extends ChannelInboundHandlerAdapter {
  private static final ByteBuf RESPONSE =
      Unpooled.unreleasableBuffer(Unpooled.directBuffer().writeBytes(HttpHeads.RESPONSE));

  private final Protocol protocol;
  private final HttpHeads heads = new HttpHeads();

  private NettyServer(Protocol protocol) {
    this.protocol = protocol;
  }

  static void run(Protocol protocol, int threads) throws InterruptedException {
    ResourceLeakDetector.setLevel(ResourceLeakDetector.Level.DISABLED);
    Channel listener =
        new ServerBootstrap()
            .group(new MultiThreadIoEventLoopGroup(threads, NioIoHandler.newFactory()))
            .channel(NioServerSocketChannel.class)
            .option(ChannelOption.SO_BACKLOG, Server.BACKLOG)
            .childOption(ChannelOption.TCP_NODELAY, true)
            .childHandler(
                new ChannelInitializer<>() {
                  @Override
                  protected void initChannel(Channel channel) {
                    channel.pipeline().addLast(new NettyServer(protocol));
                  }
                })
            .bind(Server.ANY_PORT)
            .sync()
            .channel();
    Server.announce(listener.localAddress());
    listener.closeFuture().sync();
  }

  @Override
  public void channelRead(ChannelHandlerContext context, Object message) {
    if (protocol == Protocol.ECHO) {
      context.write(message, context.voidPromise());
      return;
    }
    ByteBuf bytes = (ByteBuf) message;
    bytes.forEachByte(
        next -> {
          if (heads.endWith(next)) {
            context.write(RESPONSE.duplicate(), context.voidPromise());
          }
          return true;
        });
    bytes.release();
  }

  @Override
  public void channelReadComplete(ChannelHandlerContext context) {
    context.flush();
  }

  @Override
  public void exceptionCaught(ChannelHandlerContext context, Throwable reset) {
    context.close();
  }
}
