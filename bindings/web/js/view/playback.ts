// The play button and the frame slider.

import type { Timeline } from "../protocol.js";
import { element } from "./dom.js";

export class Playback {
  readonly #button = element("button", { type: "button" }, "Play");
  readonly #slider = element("input", { type: "range", ariaLabel: "Frame" });
  readonly #counter = element("output");
  readonly root = element(
    "div",
    { className: "row playback", hidden: true },
    this.#button,
    this.#slider,
    this.#counter,
  );

  readonly #seek: (frame: number) => void;
  #timeline: Timeline | undefined;
  #isPlaying = false;
  /** When the frame that is shown was due, in milliseconds. */
  #due = 0;
  #tick = 0;

  constructor(seek: (frame: number) => void) {
    this.#seek = seek;
    this.#button.onclick = () => this.setPlaying(!this.#isPlaying);
    this.#slider.oninput = () => {
      this.setPlaying(false);
      seek(this.#slider.valueAsNumber);
    };
  }

  setPlaying(isPlaying: boolean): void {
    this.#isPlaying = isPlaying;
    this.#button.textContent = isPlaying ? "Pause" : "Play";
    this.#due = performance.now();
    this.#awaitNextFrame();
  }

  /** Each drawing asks for the next, so a slow scene is never asked for more than it gives. */
  show(timeline: Timeline | undefined, isSeeking: boolean): void {
    if (!this.#timeline) this.#due = performance.now();
    this.#timeline = timeline;
    this.root.hidden = !timeline?.animated;
    if (timeline && !isSeeking) {
      this.#slider.min = String(timeline.first_frame);
      this.#slider.max = String(timeline.last_frame);
      this.#slider.value = String(timeline.frame);
      this.#counter.value = String(Math.round(timeline.frame));
    }
    this.#awaitNextFrame();
  }

  #awaitNextFrame(): void {
    cancelAnimationFrame(this.#tick);
    const timeline = this.#timeline;
    if (this.#isPlaying && timeline?.animated)
      this.#tick = requestAnimationFrame((now) => this.#advance(timeline, now));
  }

  #advance({ frame, first_frame, last_frame, fps }: Timeline, now: number): void {
    // A simulation must compute the frames that are skipped, so skipping without bound would only fall further behind.
    const MOST_SKIPPED = 3;
    const late = Math.floor(((now - this.#due) * fps) / 1000);
    if (late < 1) {
      this.#awaitNextFrame();
      return;
    }
    this.#due += (1000 * late) / fps;
    const next = Math.floor(frame) + Math.min(late, 1 + MOST_SKIPPED);
    this.#seek(next < first_frame || next > last_frame ? first_frame : next);
  }
}
