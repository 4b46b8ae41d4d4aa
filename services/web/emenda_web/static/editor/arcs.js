// Draws a sentence's tree as arcs over its words.

import { svg } from "../dom.js";
import { MISSING } from "./sentence.js";

/** @import { Sentence } from "./sentence.js" */

const TALLEST = 300;
const STEP = { most: 27, least: 3 };
const LEVELS_AT_LEAST = 3;
const CORNER = 11;
const LABEL_REACH = 62;

/** Each arc stands one level above the highest that it spans. */
function levelsOf(/** @type {{word: number, head: number}[]} */ arcs) {
  /** @type {number[]} The highest level so far over the gap after each word. */
  const skyline = [];
  const byLength = [...arcs].sort((a, b) => Math.abs(a.word - a.head) - Math.abs(b.word - b.head));
  return byLength.map(({ word, head }) => {
    const [from, to] = [Math.min(word, head), Math.max(word, head)];
    let level = 1;
    for (let gap = from; gap < to; gap++) level = Math.max(level, (skyline[gap] ?? 0) + 1);
    for (let gap = from; gap < to; gap++) skyline[gap] = level;
    return { word, head, level };
  });
}

/**
 * @param {Sentence} sentence
 * @param {number[]} centres Each word's, in pixels from the left.
 * @param {number} width
 * @param {(word: number) => string} classesOf
 */
export function drawArcs(sentence, centres, width, classesOf) {
  const attached = sentence.ids
    .filter((word) => sentence.get(word, "head") !== MISSING)
    .map((word) => ({ word, head: Number(sentence.get(word, "head")) }));
  const arcs = levelsOf(attached.filter(({ head }) => head));
  const top = Math.max(LEVELS_AT_LEAST, ...arcs.map(({ level }) => level)) + 1;
  const step = Math.max(STEP.least, Math.min(STEP.most, TALLEST / top));
  const floor = Math.round(top * step + 14);
  const roots = attached.filter(({ head }) => !head).map((arc) => ({ ...arc, level: top }));
  const groups = [...roots, ...arcs.reverse()].map(({ word, head, level }) => {
    const end = centres[word - 1] ?? 0;
    const y = floor - level * step;
    let path = `M${end} ${y}V${floor - 7}`;
    let labelX = end;
    if (head) {
      const centre = centres[head - 1] ?? 0;
      const way = Math.sign(end - centre);
      // Higher arcs leave their head nearer its middle, so that they do not cross lower ones.
      const start = centre + way * (6 + 16 * (1 - level / top));
      const turn = way * CORNER;
      path = `M${start} ${floor}V${y + CORNER}q0 ${-CORNER} ${turn} ${-CORNER}H${end - turn}q${turn} 0 ${turn} ${CORNER}V${floor - 7}`;
      labelX = end - way * Math.min(Math.abs(end - start) / 2, LABEL_REACH);
    }
    const label = sentence.get(word, "deprel");
    return svg(
      "g",
      { class: `arc ${classesOf(word)}`, "data-word": word, "data-column": "deprel" },
      svg("path", { d: path, class: "line" }),
      svg("path", { d: `M${end} ${floor}l-4 -8h8z`, class: "tip" }),
      svg("rect", {
        x: labelX - 3.6 * label.length - 5,
        y: y - 8,
        width: 7.2 * label.length + 10,
        height: 16,
        rx: 8,
      }),
      svg("text", { x: labelX, y: y + 4 }, label === MISSING ? "?" : label),
    );
  });
  return svg("svg", { width, height: floor, class: "arcs", "aria-hidden": "true" }, groups);
}
