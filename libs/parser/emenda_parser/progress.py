"""How a training run reports to its caller."""

import time
from collections.abc import Callable

UNUSABLE_CHECKPOINT = "The checkpoint is damaged or from another run. Training starts afresh."

_WORK_PER_SAVE = 10


class Progress:
    """`checkpoint` is what an earlier run with the same inputs left, if anything."""

    def __init__(
        self,
        on_progress: Callable[[int, int], None] | None,
        checkpoint: bytes | None,
        on_checkpoint: Callable[[bytes], None] | None,
        seconds: float,
    ) -> None:
        self.checkpoint = checkpoint
        self.turn = 0, 1
        """Which of how many equal runs this is, from 0."""
        self._on_progress = on_progress
        self._on_checkpoint = on_checkpoint
        self._seconds = seconds
        self._due = time.monotonic() + seconds

    def advance(self, done: int, steps: int) -> None:
        if self._on_progress:
            self._on_progress(self.turn[0] * steps + done, self.turn[1] * steps)

    def offer(self, save: Callable[[], bytes]) -> None:
        """Hand over a checkpoint if one is due."""
        if self._on_checkpoint and (started := time.monotonic()) >= self._due:
            self._on_checkpoint(save())
            ended = time.monotonic()
            # A fine-tuned encoder's checkpoint is gigabytes, and must not take most of the time.
            pause = self._seconds and max(self._seconds, _WORK_PER_SAVE * (ended - started))
            self._due = ended + pause
