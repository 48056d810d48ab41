"""The yardstick for leagues: `grpc.aio` unary calls between two processes, with nothing else to do.

Run with no argument it is the server, and with the server's address it is the caller.
"""

import asyncio
import sys
import time

import grpc

from arena.protocol.v1 import bot_pb2, bot_pb2_grpc

CALLS_AT_ONCE = 16
SECONDS = 3


class Silent(bot_pb2_grpc.BotServiceServicer):
    async def Decide(self, request, context):
        return bot_pb2.DecideResponse()


async def serve() -> None:
    server = grpc.aio.server()
    bot_pb2_grpc.add_BotServiceServicer_to_server(Silent(), server)
    port = server.add_insecure_port("127.0.0.1:0")
    await server.start()
    print(f"127.0.0.1:{port}", flush=True)
    await server.wait_for_termination()


async def calls_a_second(address: str) -> float:
    async with grpc.aio.insecure_channel(address, [("grpc.enable_http_proxy", 0)]) as channel:
        decide, request = bot_pb2_grpc.BotServiceStub(channel).Decide, bot_pb2.DecideRequest()
        await decide(request)
        began = time.perf_counter()

        async def lane() -> int:
            calls = 0
            while time.perf_counter() - began < SECONDS:
                await decide(request)
                calls += 1
            return calls

        calls = await asyncio.gather(*(lane() for _ in range(CALLS_AT_ONCE)))
        return sum(calls) / (time.perf_counter() - began)


if __name__ == "__main__":
    print(asyncio.run(calls_a_second(sys.argv[1]) if sys.argv[1:] else serve()))
