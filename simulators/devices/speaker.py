"""A simulated device's side of its protocol, with no I/O."""

from simulators.actions import Action, LineNoise, ShowCard, ShowCode


class Speaker:
    def say(self, action: Action) -> bytes:
        """The bytes that the device sends for an action: none, if it cannot see it."""
        raise NotImplementedError

    def hear(self, data: bytes) -> bytes:
        """Its answer to bytes from the host."""
        return b""

    def unanswered(self) -> bytes:
        """What it sends when the host has said nothing for two seconds."""
        return b""


class Scanner(Speaker):
    """Reads any barcode. `no_read` is sent for a worn one; most real scanners send nothing."""

    def __init__(self, prefix: str = "", no_read: str = "NR") -> None:
        self._prefix = prefix
        self._no_read = no_read

    def say(self, action: Action) -> bytes:
        if isinstance(action, LineNoise):
            return action.data
        if not isinstance(action, ShowCard | ShowCode):
            return b""
        code = self._no_read if isinstance(action, ShowCard) and action.worn else action.code
        return self.encode(self._prefix + code) if code else b""

    def encode(self, text: str) -> bytes:
        raise NotImplementedError
