"""The process behind `Proxy`. It takes a JSON command a line on stdin, and answers on stdout."""

import asyncio
import contextlib
import json
import socket
import sys


class Link:
    """One client's connection, and ours to the server on its behalf."""

    def __init__(self, relay, client):
        self.relay = relay
        self.client = client
        self.server = socket.socket()
        self.server.setblocking(False)
        self.flowing = asyncio.Event()
        self.reply_due = False
        self.lose_reply = False
        self.task = asyncio.create_task(self.run())
        self.task.add_done_callback(self.close)

    async def run(self):
        for end in (self.client, self.server):
            end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        await asyncio.sleep(self.relay.login_delay)
        await self.flowing.wait()
        with contextlib.suppress(OSError):
            await self.relay.loop.sock_connect(self.server, self.relay.target)
            pumps = [
                asyncio.create_task(self.pump(self.client, self.server, self.on_request)),
                asyncio.create_task(self.pump(self.server, self.client, self.on_reply)),
            ]
            try:
                await asyncio.wait(pumps, return_when=asyncio.FIRST_COMPLETED)
            finally:
                for pump in pumps:
                    pump.cancel()
                await asyncio.wait(pumps)

    async def pump(self, source, sink, inspect):
        with contextlib.suppress(OSError):
            while data := await self.relay.loop.sock_recv(source, 1 << 16):
                await inspect(data)
                await self.flowing.wait()
                await self.relay.loop.sock_sendall(sink, self.relay.amend(data))
        await self.flowing.wait()  # a frozen link hides a hang-up too

    async def on_request(self, data):
        if self.relay.cut_marker is not None and self.relay.cut_marker in data.lower():
            self.relay.cut_marker = None
            self.lose_reply = True
        if self.relay.delay and not self.reply_due:
            await asyncio.sleep(self.relay.delay)
        self.reply_due = True

    async def on_reply(self, _data):
        if self.lose_reply:
            raise ConnectionAbortedError
        self.relay.round_trips += self.reply_due
        self.reply_due = False

    def close(self, _task):
        self.client.close()
        self.server.close()
        self.relay.links.remove(self)


class Relay:
    def __init__(self, target):
        self.loop = asyncio.get_running_loop()
        self.target = target
        self.links = set()
        self.delay = self.login_delay = 0
        self.round_trips = self.connections = 0
        self.freeze_new = False
        self.cut_marker = None
        self.amendment = None

    def amend(self, data):
        if self.amendment is None or self.amendment[0].encode() not in data:
            return data
        (old, new), self.amendment = self.amendment, None
        return data.replace(old.encode(), new.encode(), 1)

    def accept(self, listener):
        client, _ = listener.accept()
        client.setblocking(False)
        link = Link(self, client)
        self.links.add(link)
        self.connections += 1
        if not self.freeze_new:
            link.flowing.set()

    async def set(self, **values):
        vars(self).update(values)

    async def counts(self):
        return {
            "round_trips": self.round_trips,
            "connections": self.connections,
            "open_connections": len(self.links),
        }

    async def freeze(self, existing_only):
        self.freeze_new = not existing_only
        for link in self.links:
            link.flowing.clear()

    async def thaw(self):
        self.freeze_new = False
        for link in self.links:
            link.flowing.set()

    async def cut(self):
        tasks = [link.task for link in self.links]
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    async def cut_after_next_message(self, containing):
        self.cut_marker = containing.encode().lower()


async def main(listener_fd, host, port):
    relay = Relay((host, int(port)))
    listener = socket.socket(fileno=int(listener_fd))
    relay.loop.add_reader(listener, relay.accept, listener)
    commands = asyncio.StreamReader()
    await relay.loop.connect_read_pipe(lambda: asyncio.StreamReaderProtocol(commands), sys.stdin)
    async for line in commands:
        name, arguments = json.loads(line)
        print(json.dumps(await getattr(relay, name)(**arguments)), flush=True)


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
