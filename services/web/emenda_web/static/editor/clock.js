// Counts the time in which a person is at work.

/** A longer pause between two signs of life is not counted at all. */
const IDLE_MS = 60_000;

/**
 * @param {(seconds: number) => void} credit
 * @returns {() => void} Credits the time up to now.
 */
export function countActiveTime(credit) {
  let last = Number.NaN;
  const tick = () => {
    const now = performance.now();
    if (now - last <= IDLE_MS) credit((now - last) / 1000);
    last = document.hidden ? Number.NaN : now;
  };
  for (const name of ["keydown", "pointerdown", "pointermove", "wheel", "visibilitychange"]) {
    document.addEventListener(name, tick, { capture: true, passive: true });
  }
  return tick;
}
