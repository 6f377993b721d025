"""Carries Selenium's commands to Firefox over its own protocol: Debian has no geckodriver."""

import itertools
import json
import socket
from typing import Any

# Selenium's names, and Marionette's without their prefix.
COMMANDS = {
    "newSession": "NewSession",
    "quit": "DeleteSession",
    "get": "Navigate",
    "goBack": "Back",
    "goForward": "Forward",
    "refresh": "Refresh",
    "getTitle": "GetTitle",
    "screenshot": "TakeScreenshot",
    "getWindowRect": "GetWindowRect",
    "setWindowRect": "SetWindowRect",
    "w3cExecuteScript": "ExecuteScript",
    "w3cExecuteScriptAsync": "ExecuteAsyncScript",
    "actions": "PerformActions",
    "clearActionState": "ReleaseActions",
    "findElement": "FindElement",
    "findElements": "FindElements",
    "w3cGetActiveElement": "GetActiveElement",
    "clickElement": "ElementClick",
    "sendKeysToElement": "ElementSendKeys",
    "getElementText": "GetElementText",
    "getElementProperty": "GetElementProperty",
    "getElementValueOfCssProperty": "GetElementCSSValue",
}


class Marionette:
    """A `command_executor` for Selenium. Each message is its length, a colon, and JSON."""

    def __init__(self, port: int) -> None:
        with socket.create_connection(("127.0.0.1", port), timeout=120) as connection:
            self._stream = connection.makefile("rwb")
        self._numbers = itertools.count()
        self._receive()  # the greeting

    def _receive(self) -> Any:
        digits = b""
        while (byte := self._stream.read(1)) != b":":
            if not byte:
                raise ConnectionError("Firefox has ended")
            digits += byte
        return json.loads(self._stream.read(int(digits)))

    def execute(self, command: str, parameters: dict) -> dict:
        if command == "newSession":
            parameters = {}
        message = [0, next(self._numbers), f"WebDriver:{COMMANDS[command]}", parameters]
        data = json.dumps(message).encode()
        self._stream.write(b"%d:%s" % (len(data), data))
        self._stream.flush()
        *_, error, result = self._receive()
        if error:
            return {"status": error["error"], "value": error}
        return result if isinstance(result, dict) and "value" in result else {"value": result}

    def close(self) -> None:
        self._stream.close()
