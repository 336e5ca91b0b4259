import logging
import socket

from agent.web import server
from tests.support.product import free_port


def test_answers_are_not_held_back_for_an_acknowledgement(home):
    with (
        server._listen(home, "ui.port", free_port()) as listener,
        socket.create_connection(listener.getsockname()),
        listener.accept()[0] as accepted,
    ):
        assert accepted.getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY)


def test_a_fault_is_logged_without_its_message():
    error = KeyError("https://secret.example/")
    record = logging.makeLogRecord({"msg": "Exception", "exc_info": (KeyError, error, None)})
    logged = logging.Formatter().format(server._without_message(record))
    assert "KeyError" in logged
    assert "secret" not in logged
