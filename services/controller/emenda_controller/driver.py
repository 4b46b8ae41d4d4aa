"""Does the next step of each round, training run, annotation and cross-validation.

It holds nothing in memory that matters, so starting after a crash is the same as going on.
"""

import logging
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial

from sqlalchemy import select
from sqlalchemy.orm import Session

from emenda_common.errors import ERRORS, Unavailable
from emenda_common.settings import Settings
from emenda_controller import annotations, interims, runs, validations
from emenda_controller.rounds import Overtaken, changing, move
from emenda_controller.steps import STEPS
from emenda_controller.surroundings import Surroundings
from emenda_controller.tables import (
    CORRECTING,
    FAILED,
    RUNNING,
    TRAINING,
    AnnotationRow,
    RoundRow,
    RunRow,
    ValidationRow,
)

_log = logging.getLogger("emenda.controller")
_BUSY_SECONDS, _IDLE_SECONDS, _RETRY_SECONDS = 0.3, 2, 1
_CORRECTING_SECONDS = 3
_AT_ONCE = 8


class Driver:
    def __init__(self, around: Surroundings, settings: Settings) -> None:
        self._around = around
        self._max_trainings = settings.max_trainings
        self._shards_at_once = settings.annotation_shards
        self._wake = threading.Event()
        self._stopping = threading.Event()
        self._in_hand: set[tuple[str, object]] = set()
        # A server that runs for one short command begins no training of its own accord.
        self._next_look_at_batches = time.monotonic() + 3 * _CORRECTING_SECONDS
        self._pool = ThreadPoolExecutor(_AT_ONCE + self._max_trainings, thread_name_prefix="step")
        self._thread = threading.Thread(target=self._run, name="driver", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def wake(self) -> None:
        self._wake.set()

    def stop(self) -> None:
        """A step that is cut short is done again by the next controller."""
        self._stopping.set()
        self._wake.set()
        self._thread.join()
        self._around.services.close()
        self._pool.shutdown(cancel_futures=True)

    def busy_corpora(self) -> list[str]:
        with self._around.read() as session:
            awaited = (run for run in runs.unfinished(session) if not run.passing)
            rows = (*_moving(session), *awaited, *annotations.unfinished(session))
            return sorted({row.corpus for row in (*rows, *validations.unfinished(session))})

    def _run(self) -> None:
        while not self._stopping.is_set():
            self._wake.clear()
            busy = False
            try:
                busy = self._look()
            except Unavailable as error:
                _log.warning("cannot look at the rounds", extra={"cause": error})
            except Exception:
                _log.exception("cannot look at the rounds")
            self._wake.wait(_BUSY_SECONDS if busy else _IDLE_SECONDS)

    def _look(self) -> bool:
        # Taken before the rows are read: a step that ends in between has made its row stale.
        in_hand = self._in_hand.copy()
        with self._around.read() as session:
            rounds, queue = _moving(session), runs.unfinished(session)
            oldest = annotations.unfinished(session)[:1]  # one at a time leaves room for rounds
            validating, correcting = validations.unfinished(session), self._correcting(session)
        if runs.admissible(queue, self._max_trainings):
            with self._around.write() as session:
                queue = runs.unfinished(session)
                for run in runs.admissible(queue, self._max_trainings):
                    run.state = RUNNING
        work: dict[tuple[str, object], Callable[[], bool]] = {
            **{(row.corpus, row.number): partial(self._step, row) for row in rounds},
            **{(r.corpus, r.key): partial(self._follow, r) for r in queue if r.state == RUNNING},
            **{(row.corpus, "annotation"): partial(self._annotate, row) for row in oldest},
            **{(row.corpus, "validation"): partial(self._validate, row) for row in validating},
        }
        busy = bool(work)
        work |= {
            (row.corpus, row.number): partial(interims.advance, self._around, row)
            for row in correcting
        }
        for key in work.keys() - in_hand:
            self._in_hand.add(key)
            self._pool.submit(self._do, key, work[key])
        return busy

    def _correcting(self, session: Session) -> Sequence[RoundRow]:
        """These move at a person's pace, so they are looked at less often."""
        if (moment := time.monotonic()) < self._next_look_at_batches:
            return ()
        self._next_look_at_batches = moment + _CORRECTING_SECONDS
        return session.scalars(select(RoundRow).filter_by(state=CORRECTING)).all()

    def _do(self, key: tuple[str, object], work: Callable[[], bool]) -> None:
        moved = False
        try:
            with suppress(Overtaken, Unavailable):
                moved = work()
        except Exception:
            _log.exception("cannot record a step", extra={"corpus": key[0]})
        self._in_hand.discard(key)
        if moved:
            self.wake()

    def _step(self, seen: RoundRow) -> bool:
        facts = {"corpus": seen.corpus, "round": seen.number, "step": seen.state}
        try:
            if seen.state == TRAINING and seen.run is None:
                interims.wind_up(self._around, seen)
            if moved := STEPS[seen.state](self._around, seen):
                _log.info("step taken", extra=facts)
            return moved
        except Overtaken:
            raise
        except Exception as error:
            cause, lasting = self._judge(error, facts)
        with changing(self._around, seen) as (_, row):
            if lasting:
                move(row, FAILED, cause)
            else:
                row.cause = cause
        return lasting

    def _follow(self, run: RunRow) -> bool:
        try:
            return runs.follow(self._around, run)
        except Exception as error:
            cause, lasting = self._judge(error, {"corpus": run.corpus, "run": run.key})
        with self._around.write() as session:
            if row := runs.still_running(session, run):
                row.cause = cause
        if row and lasting:
            runs.fail(self._around, run, cause)
        return lasting

    def _annotate(self, seen: AnnotationRow) -> bool:
        try:
            annotations.advance(self._around, seen, self._shards_at_once)
        except Overtaken:
            raise
        except Exception as error:
            cause, lasting = self._judge(error, {"corpus": seen.corpus, "model": seen.label})
            with annotations.changing(self._around, seen) as (_, row):
                row.cause, row.state = cause, FAILED if lasting else RUNNING
        return True

    def _validate(self, seen: ValidationRow) -> bool:
        try:
            return validations.advance(self._around, seen)
        except Overtaken:
            raise
        except Exception as error:
            cause, lasting = self._judge(error, {"corpus": seen.corpus, "validation": seen.number})
        with validations.changing(self._around, seen) as (_, row):
            row.cause, row.state = cause, FAILED if lasting else RUNNING
        return lasting

    def _judge(self, error: Exception, facts: dict[str, object]) -> tuple[str, bool]:
        """An error's cause, and whether it will last. One that will not is waited out."""
        if isinstance(error, Unavailable | OSError):
            _log.warning("waiting", extra=facts | {"cause": error})
            if self._stopping.wait(_RETRY_SECONDS):
                raise Overtaken
            return str(error), False
        _log.error("step failed", extra=facts, exc_info=error)
        if type(error) in ERRORS:
            return str(error), True
        return f"An unexpected {type(error).__name__}: the controller's log has the details.", True


def _moving(session: Session) -> Sequence[RoundRow]:
    return session.scalars(select(RoundRow).where(RoundRow.state.in_(STEPS))).all()
