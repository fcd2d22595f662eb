"""A station written from docs/protocol.md alone, which can also break its rules."""

import uuid

import msgpack
import pika


def capture(subject, file, **fields):
    body = {"version": 1, "type": "capture", "purpose": "verify", "subject": subject, "file": file}
    return msgpack.packb(body | fields)


class RawStation:
    def __init__(self, broker):
        self.name = broker.account
        self.connection = pika.BlockingConnection(broker.parameters(broker.urls[0]))
        self.channel = self.connection.channel()
        self.channel.confirm_delivery()
        self.queue = f"inkgate.reply.{self.name}.{uuid.uuid4().hex}"
        self.channel.queue_declare(self.queue, exclusive=True)

    def publish(self, body, exchange="inkgate.captures", routing_key="", **properties):
        usual = {"user_id": self.name, "reply_to": self.queue, "correlation_id": uuid.uuid4().hex}
        properties = pika.BasicProperties(delivery_mode=2, **usual | properties)
        self.channel.basic_publish(exchange, routing_key, body, properties)
        return properties.correlation_id

    def reply(self, seconds=30):
        _, _, body = next(self.channel.consume(self.queue, True, inactivity_timeout=seconds))
        self.channel.cancel()
        return body and msgpack.unpackb(body)

    def ask(self, body, **properties):
        capture_id = self.publish(body, **properties)
        reply = self.reply()
        assert reply["capture_id"] == capture_id
        return reply

    def __enter__(self):
        return self

    def __exit__(self, *_):
        if self.connection.is_open:
            self.connection.close()
