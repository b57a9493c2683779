"""Runs a Python handler against the Lambda Runtime API. The server embeds this file."""

from __future__ import annotations

import importlib
import io
import json
import logging
import os
import socket
import sys
import time
import traceback
from collections.abc import Callable, Sequence
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import ModuleType, SimpleNamespace
from typing import Any

Handler = Callable[[Any, "Context"], Any]

ADDRESS = os.environ["AWS_LAMBDA_RUNTIME_API"]
# One byte more than the server takes, so that it is the server that words the refusal.
MAX_BODY_BYTES = 6 * 1024 * 1024 + 1
# The server closes a connection that has been silent for ten minutes.
RECONNECT_AFTER_SECONDS = 60
NEXT = f"GET /2018-06-01/runtime/invocation/next HTTP/1.1\r\nHost: {ADDRESS}\r\n\r\n".encode()


class RuntimeFault(Exception):
    """An error that Lambda names itself, such as Runtime.HandlerNotFound."""

    def __init__(self, name: str, message: str) -> None:
        super().__init__(message)
        self.error_type = f"Runtime.{name}"


class Connection:
    """Sends a result and asks for the next event in one write, which http.client cannot do."""

    def __init__(self) -> None:
        self._connect()

    def _connect(self) -> None:
        host, port = ADDRESS.split(":")
        self._socket = socket.create_connection((host, int(port)), timeout=None)
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._replies = self._socket.makefile("rb")
        self._heard_at = time.monotonic()

    def _read_reply(self) -> tuple[dict[str, str], bytes]:
        if not self._replies.readline():
            sys.exit(1)
        lines = iter(lambda: self._replies.readline().decode().rstrip("\r\n"), "")
        headers = dict(line.split(": ", 1) for line in lines)
        self._heard_at = time.monotonic()
        return headers, self._replies.read(int(headers["Content-Length"]))

    def exchange(self, requests: list[bytes]) -> tuple[dict[str, str], bytes]:
        """Returns the headers and the body of the reply to the last request."""
        if time.monotonic() - self._heard_at > RECONNECT_AFTER_SECONDS:
            self._connect()
        self._socket.sendall(b"".join(requests))
        return [self._read_reply() for _ in requests][-1]


class Context:
    """A handler's second argument."""

    function_name = os.environ["AWS_LAMBDA_FUNCTION_NAME"]
    function_version = os.environ["AWS_LAMBDA_FUNCTION_VERSION"]
    memory_limit_in_mb = os.environ["AWS_LAMBDA_FUNCTION_MEMORY_SIZE"]
    log_group_name = os.environ["AWS_LAMBDA_LOG_GROUP_NAME"]
    log_stream_name = os.environ["AWS_LAMBDA_LOG_STREAM_NAME"]
    identity = SimpleNamespace(cognito_identity_id=None, cognito_identity_pool_id=None)

    def __init__(self, headers: dict[str, str]) -> None:
        self.aws_request_id = headers["Lambda-Runtime-Aws-Request-Id"]
        self.invoked_function_arn = headers["Lambda-Runtime-Invoked-Function-Arn"]
        self._deadline_millis = int(headers["Lambda-Runtime-Deadline-Ms"])
        self.client_context: SimpleNamespace | None = None
        if "Lambda-Runtime-Client-Context" in headers:
            given = json.loads(headers["Lambda-Runtime-Client-Context"])
            self.client_context = SimpleNamespace(**{key: given.get(key) for key in ("client", "custom", "env")})

    def get_remaining_time_in_millis(self) -> int:
        return max(0, self._deadline_millis - int(time.time() * 1000))


class EndpointTeacher(SourceFileLoader):
    """Makes a botocore from before 1.31, such as Debian 12's, use AWS_ENDPOINT_URL. It would call AWS itself."""

    @classmethod
    def find_spec(cls, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path, target) if name == "botocore.session" else None
        if spec and isinstance(spec.loader, SourceFileLoader):
            spec.loader = cls(name, spec.loader.path)
        return spec

    def exec_module(self, module: ModuleType) -> None:
        super().exec_module(module)
        if [int(part) for part in module.__version__.split(".")[:2]] >= [1, 31]:
            return
        create_client = module.Session.create_client

        def create_local_client(*args: Any, **options: Any) -> Any:
            # endpoint_url is the seventh parameter, counting self.
            if len(args) < 7 and options.get("endpoint_url") is None:
                options["endpoint_url"] = os.environ.get("AWS_ENDPOINT_URL") or None
            return create_client(*args, **options)

        module.Session.create_client = create_local_client


def report(path: str, document: str) -> bytes:
    body = document.encode()[:MAX_BODY_BYTES]
    head = f"POST /2018-06-01/runtime/{path} HTTP/1.1\r\nHost: {ADDRESS}\r\nContent-Length: {len(body)}\r\n\r\n"
    return head.encode() + body


def error_report(path: str, error: Exception, request_id: str) -> bytes:
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename != __file__]
    stack = traceback.format_list(frames)
    error_type = error.error_type if isinstance(error, RuntimeFault) else type(error).__name__
    print(f"[ERROR] {error_type}: {error}\n{''.join(stack)}".rstrip())
    document = {"errorMessage": str(error), "errorType": error_type, "requestId": request_id, "stackTrace": stack}
    return report(f"{path}/error", json.dumps(document))


def load_handler(name: str) -> Handler:
    module_name, _, function_name = name.replace("/", ".").rpartition(".")
    if not module_name:
        raise RuntimeFault("MalformedHandlerName", f"Bad handler '{name}': write it as MODULE.FUNCTION")
    try:
        module = importlib.import_module(module_name)
    except ImportError as error:
        raise RuntimeFault("ImportModuleError", f"Unable to import module '{module_name}': {error}") from error
    except SyntaxError as error:
        raise RuntimeFault("UserCodeSyntaxError", f"Syntax error in module '{module_name}': {error}") from error
    handler: Handler | None = getattr(module, function_name, None)
    if handler is None:
        raise RuntimeFault("HandlerNotFound", f"Handler '{function_name}' missing on module '{module_name}'")
    return handler


def decimal_as_number(value: Any) -> int | float:
    if type(value).__name__ != "Decimal":
        raise TypeError(f"Object of type {type(value).__name__} is not JSON serializable")
    return int(value) if value == value.to_integral_value() else float(value)


def call_handler(handler: Handler, body: bytes, context: Context) -> str:
    try:
        event = json.loads(body)
    except ValueError as error:
        raise RuntimeFault("UnmarshalError", f"Unable to unmarshal input: {error}") from error
    result = handler(event, context)
    try:
        return json.dumps(result, default=decimal_as_number)
    except (TypeError, ValueError) as error:
        raise RuntimeFault("MarshalError", f"Unable to marshal response: {error}") from error


def main() -> None:
    connection = Connection()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    logging.basicConfig(stream=sys.stdout, format="[%(levelname)s]\t%(message)s")
    sys.path[0] = os.environ["LAMBDA_TASK_ROOT"]
    sys.meta_path.insert(0, EndpointTeacher)
    try:
        handler = load_handler(os.environ["_HANDLER"])
    except Exception as error:  # noqa: BLE001 - whatever the function raises is its error
        connection.exchange([error_report("init", error, "")])
        sys.exit(1)
    requests = [NEXT]
    while True:
        headers, body = connection.exchange(requests)
        context = Context(headers)
        path = f"invocation/{context.aws_request_id}"
        try:
            requests = [report(f"{path}/response", call_handler(handler, body, context)), NEXT]
        except Exception as error:  # noqa: BLE001 - whatever the function raises is its error
            requests = [error_report(path, error, context.aws_request_id), NEXT]


if __name__ == "__main__":
    main()
