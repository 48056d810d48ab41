import asyncio
import contextlib
import signal
import threading

import grpc
import pytest
from grpc_health.v1 import health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha.proto_reflection_descriptor_database import (
    ProtoReflectionDescriptorDatabase,
)

from arena.errors import ArenaError
from arena.protocol import convert
from arena.protocol.v1 import bot_pb2, bot_pb2_grpc
from arena.sdk import Bot, Fault
from arena.sdk.server import serving
from tests.bots import PATIENCE, a_turn

SERVICE = "arena.protocol.v1.BotService"
DIRECT = [("grpc.enable_http_proxy", 0)]


def first_legal(turn):
    return turn.legal_actions[0]


def notices(*details):
    return convert.notify_request(Fault("m", 0, "t", "late", detail, "4c") for detail in details)


@contextlib.asynccontextmanager
async def stub_of(bot):
    async with (
        serving(bot, "127.0.0.1", 0) as port,
        grpc.aio.insecure_channel(f"127.0.0.1:{port}", DIRECT) as channel,
    ):
        yield bot_pb2_grpc.BotServiceStub(channel)


async def decide(stub, *turns):
    return (await stub.Decide(convert.decide_request(turns), timeout=PATIENCE)).moves


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_served_bot_has_health_and_reflection_and_asks_for_its_secret(launch, bot_file, stop):
    server = launch("bot", "serve", bot_file(), "--port", 0, "--secret", "sesame")
    with grpc.insecure_channel(server.stdout.readline().split()[-1], DIRECT) as channel:
        for service in ("", SERVICE):
            asked = health_pb2.HealthCheckRequest(service=service)
            health = health_pb2_grpc.HealthStub(channel).Check(asked)
            assert health.status == health.SERVING
        reflected = ProtoReflectionDescriptorDatabase(channel)
        assert SERVICE in reflected.get_services()
        assert reflected.FindFileContainingSymbol(SERVICE).name == "arena/protocol/v1/bot.proto"

        stub = bot_pb2_grpc.BotServiceStub(channel)
        for call in (stub.Describe, stub.Decide, stub.Notify):
            for metadata in ([], [("x-arena-secret", "barley")]):
                with pytest.raises(grpc.RpcError) as caught:
                    call(bot_pb2.DescribeRequest(), metadata=metadata)
                assert caught.value.code() == grpc.StatusCode.UNAUTHENTICATED
        secret = [("x-arena-secret", "sesame")]
        assert stub.Describe(bot_pb2.DescribeRequest(), metadata=secret).name == "mine"
    server.send_signal(stop)
    assert server.communicate(timeout=PATIENCE) == ("", "") and server.returncode == 0


async def test_a_second_bot_cannot_take_a_busy_port():
    async with serving(Bot(first_legal), "127.0.0.1", 0) as port:
        with pytest.raises(ArenaError, match=f"cannot listen on 127.0.0.1:{port}"):
            async with serving(Bot(first_legal), "127.0.0.1", port):
                pass


async def test_a_turn_that_raises_spares_the_rest_of_its_batch():
    turns = [a_turn(), a_turn(variant="tute-3p-3"), a_turn()]
    async with stub_of(Bot(lambda turn: turn.view.call or "mazo", max_batch=3)) as stub:
        moves = await decide(stub, *turns)
    assert [move.action for move in moves] == ["mazo", "", "mazo"]
    assert moves[1].error.startswith("AttributeError")


async def test_an_async_bot_thinks_about_a_whole_batch_at_once():
    together = asyncio.Barrier(3)

    async def wait_for_the_others(turn):
        await together.wait()
        return first_legal(turn)

    turns = [a_turn() for _ in range(3)]
    async with stub_of(Bot(wait_for_the_others, max_batch=3)) as stub:
        assert [move.action for move in await decide(stub, *turns)] == [*map(first_legal, turns)]


@pytest.mark.parametrize("max_calls", [1, 3])
async def test_a_plain_function_gets_a_thread_for_each_call_at_once(max_calls):
    together = threading.Barrier(max_calls, timeout=PATIENCE)

    def name_thread(turn):
        together.wait()
        return "mazo", threading.current_thread().name

    async with stub_of(Bot(name_thread, max_calls=max_calls)) as stub:
        replies = await asyncio.gather(*(decide(stub, a_turn()) for _ in range(6)))
    assert len({move.note for [move] in replies}) == max_calls


@pytest.mark.parametrize("is_async", [False, True])
async def test_notices_arrive_in_order_even_if_one_raises(is_async):
    heard = []

    def hear(notice):
        heard.append(notice.detail)
        raise ValueError(notice.detail)

    async def hear_async(notice):
        hear(notice)

    async with stub_of(Bot(first_legal, notify=hear_async if is_async else hear)) as stub:
        await stub.Notify(notices("a", "b", "c"))
    assert heard == ["a", "b", "c"]


async def test_a_bot_with_no_use_for_notices_says_so():
    async with stub_of(Bot(first_legal)) as stub:
        with pytest.raises(grpc.RpcError) as caught:
            await stub.Notify(notices("a"))
    assert caught.value.code() == grpc.StatusCode.UNIMPLEMENTED


async def test_a_notify_function_that_hangs_keeps_no_turn_waiting():
    began, released, turn = threading.Event(), threading.Event(), a_turn()

    def hang(notice):
        began.set()
        released.wait()

    async with stub_of(Bot(first_legal, notify=hang)) as stub:
        try:
            call = stub.Notify(notices("a"))
            await asyncio.to_thread(began.wait, PATIENCE)
            call.cancel()
            assert [move.action for move in await decide(stub, turn)] == [first_legal(turn)]
        finally:
            released.set()
