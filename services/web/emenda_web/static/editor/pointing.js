// Choosing a word: by its letter, its number, the arrow keys or the mouse.

const LETTERS = "abcdefghijklmnopqrstuvwxyz";

export class Pointing {
  /** A number that another digit may still follow. */
  digits = "";

  /**
   * @param {"head" | "jump"} purpose
   * @param {number} from
   * @param {number} words
   */
  constructor(purpose, from, words) {
    this.purpose = purpose;
    this.words = words;
    /** The word that Enter would choose. */
    this.at = from;
    /** The word that has the letter a: in a long sentence, only the nearest have letters. */
    this.first = Math.max(1, Math.min(from - LETTERS.length / 2, words - LETTERS.length + 1));
  }

  /** @param {number} word */
  letterOf(word) {
    return LETTERS[word - this.first] ?? "";
  }

  /**
   * The word that a key chooses, 0 for the root, or null if the choice is still open.
   * @param {string} key
   * @param {number} step What an arrow key means in the sentence's direction, or 0.
   */
  press(key, step) {
    if (key === "Enter") return this.at;
    if (/^\d$/.test(key)) {
      this.digits += key;
      const number = Number(this.digits);
      if (number > this.words) this.digits = "";
      else if (number === 0 || number * 10 > this.words) return number;
      else this.at = number;
      return null;
    }
    if (this.digits && !step) return null; // the person may think that the number is taken
    this.digits = "";
    this.at = Math.max(1, Math.min(this.at + step, this.words));
    const word = key.length === 1 && LETTERS.includes(key) ? this.first + LETTERS.indexOf(key) : 0;
    return word && word <= this.words ? word : null;
  }
}
