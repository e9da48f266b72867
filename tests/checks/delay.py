"""Relays TCP to a port on loopback, with every byte late: delay.py HOST PORT TARGET SECONDS."""

import asyncio
import contextlib
import sys
from asyncio import StreamReader, StreamWriter


async def carry(source: StreamReader, sink: StreamWriter, delay: float) -> None:
    """Keeps reading while earlier bytes wait, as a long wire does."""
    clock = asyncio.get_running_loop().time
    wire: asyncio.Queue[tuple[float, bytes]] = asyncio.Queue()

    async def send() -> None:
        with contextlib.suppress(ConnectionError):
            while chunk := await source.read(1 << 16):
                wire.put_nowait((clock() + delay, chunk))
        wire.put_nowait((clock() + delay, b""))

    async def deliver() -> None:
        while True:
            due, chunk = await wire.get()
            await asyncio.sleep(due - clock())
            if not chunk:
                break
            sink.write(chunk)
        sink.close()

    await asyncio.gather(send(), deliver())


async def main(host: str, port: int, target: int, delay: float) -> None:
    async def relay(from_client: StreamReader, to_client: StreamWriter) -> None:
        from_server, to_server = await asyncio.open_connection("127.0.0.1", target)
        await asyncio.gather(
            carry(from_client, to_server, delay), carry(from_server, to_client, delay)
        )

    server = await asyncio.start_server(relay, host, port)
    await server.serve_forever()


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1], int(sys.argv[2]), int(sys.argv[3]), float(sys.argv[4])))
