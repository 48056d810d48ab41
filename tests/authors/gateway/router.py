"""A router on loopback, which sees all that passes and can forget its connections."""

import asyncio
import contextlib


class Router:
    def __init__(self, port, is_proxy):
        self.port = None
        self.heard = b""
        self.flows = []
        self._far_port, self._is_proxy = port, is_proxy
        self._dropped = 0

    def drop_flows(self):
        """Nothing more passes on the connections so far, and neither end is told."""
        self._dropped = len(self.flows)

    async def carry(self, near_reader, near_writer):
        if self._is_proxy:
            # Whatever host is asked for, the tunnel leads to the one port on loopback.
            request = await near_reader.readuntil(b"\r\n\r\n")
            self.heard += request
            near_writer.write(b"HTTP/1.0 200 OK\r\n\r\n")
        far_reader, far_writer = await asyncio.open_connection("127.0.0.1", self._far_port)
        number = len(self.flows)
        self.flows.append((near_writer, far_writer))

        async def pump(reader, writer):
            with contextlib.suppress(OSError):
                while data := await reader.read(65536):
                    if number >= self._dropped:
                        self.heard += data
                        writer.write(data)
            if number >= self._dropped:
                writer.close()

        await asyncio.gather(pump(near_reader, far_writer), pump(far_reader, near_writer))


@contextlib.asynccontextmanager
async def router_to(port, *, is_proxy=False):
    router = Router(port, is_proxy)
    server = await asyncio.start_server(router.carry, "127.0.0.1", 0)
    router.port = server.sockets[0].getsockname()[1]
    try:
        yield router
    finally:
        server.close()
        for flow in router.flows:
            for writer in flow:
                writer.transport.abort()
