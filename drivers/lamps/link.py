"""Keeps a board's outputs in the wanted state, on its own thread, and reconnects for ever."""

import threading
import time
from collections.abc import Callable, Collection
from contextlib import closing
from itertools import cycle

from drivers.lamps.board import Board, BoardConfig, board_opener
from drivers.link import RETRY_SECONDS
from drivers.ports import explain
from drivers.readings import Connected, Disconnected

REFRESH_SECONDS = 0.25
STOP_SECONDS = 2.0


class BoardLink:
    def __init__(
        self,
        config: BoardConfig,
        wanted: Callable[[], Collection[int]],
        post: Callable[[Connected | Disconnected], None],
    ) -> None:
        """`wanted` gives the outputs that are to be on now, and is called on the board's thread."""
        self._config = config
        self._open_board = board_opener(config)
        self._wanted = wanted
        self._post = post
        self._connected: bool | None = None
        self._stopping = False
        self._woken = threading.Event()
        self._thread = threading.Thread(target=self._run, name=f"lamps {config.port}", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def wake(self) -> None:
        """Makes the thread call `wanted` again. Never blocks."""
        self._woken.set()

    def stop(self) -> None:
        """Every output goes off. `join` waits for that."""
        self._stopping = True
        self._woken.set()

    def join(self) -> None:
        if self._thread.is_alive():
            self._thread.join(STOP_SECONDS)  # an attempt to connect can hang for longer

    def _run(self) -> None:
        while True:
            is_last_try = self._stopping
            try:
                with closing(self._open_board()) as board:
                    return self._serve(board)
            except Exception as error:  # pyserial, termios and pymodbus raise their own types
                if self._connected is not False:
                    self._connected = False
                    self._post(Disconnected(f"{self._config.port}: {explain(error)}"))
            if is_last_try:
                return
            if not self._stopping:
                time.sleep(RETRY_SECONDS)

    def _serve(self, board: Board) -> None:
        outputs = self._config.outputs
        shown: dict[int, bool] = {}  # the board's state is unknown on opening
        turns = cycle(outputs)
        while True:
            self._woken.clear()
            stopping = self._stopping
            wanted = () if stopping else self._wanted()
            if due := [each for each in outputs if shown.get(each) != (each in wanted)]:
                # Off comes before on, so that two lamps never contradict each other.
                output = min(due, key=lambda each: each in wanted)
                shown[output] = output in wanted
                board.switch(output, shown[output])
            elif stopping:
                return
            elif not self._connected:
                self._connected = True
                self._post(Connected())
            elif not self._woken.wait(REFRESH_SECONDS):
                # Resend one output, to detect a lost board and restore one that lost power.
                del shown[next(turns)]
