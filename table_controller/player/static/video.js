// A table's video. It tells whether frames are coming, and tries again when they are not.

import { el } from "../../web/static/dom.js";

const STALL_MS = 3000;
const RETRY_MS = 8000;
const MOST_JPEG_BYTES = 8e6;

/**
 * @param {Record<string, string>} urls by quality
 * @param {string} quality
 */
export const nearestUrl = (urls, quality) =>
  urls[quality] ?? urls.medium ?? urls.low ?? urls.high ?? "";

/**
 * An `img` would show Motion JPEG too, but could not tell that it has stalled.
 * @param {string} url
 * @param {AbortSignal} signal
 */
async function* motionJpegFrames(url, signal) {
  const reader = (await fetch(url, { signal })).body?.getReader();
  let rest = new Uint8Array();
  while (reader && rest.length < MOST_JPEG_BYTES) {
    const { value } = await reader.read();
    if (!value) return;
    const bytes = new Uint8Array(rest.length + value.length);
    bytes.set(rest);
    bytes.set(value, rest.length);
    const end = lastMarker(bytes, 0xd9, bytes.length);
    const start = lastMarker(bytes, 0xd8, end);
    if (start >= 0) yield new Blob([bytes.subarray(start, end + 2)]);
    rest = start >= 0 ? bytes.subarray(end + 2) : bytes;
  }
}

/**
 * @param {Uint8Array} bytes
 * @param {number} marker
 * @param {number} before
 */
function lastMarker(bytes, marker, before) {
  let at = before - 2;
  while (at >= 0 && !(bytes[at] === 0xff && bytes[at + 1] === marker)) at--;
  return at;
}

export class Video {
  node = el("div", { class: "video" });
  #url = "";
  #startedAt = 0;
  #frameAt = -Infinity;
  #stop = new AbortController();
  /** @type {HTMLVideoElement | null} */
  #player = null;

  get isLive() {
    return performance.now() - this.#frameAt < STALL_MS;
  }

  /**
   * Call it often. An empty `url` stops it.
   * @param {string} url
   * @param {number} volume
   */
  show(url, volume) {
    const quietMs = performance.now() - Math.max(this.#frameAt, this.#startedAt);
    if (url !== this.#url || (url && quietMs > RETRY_MS)) this.#start(url);
    if (this.#player) Object.assign(this.#player, { volume, muted: !volume });
  }

  /** @param {string} url */
  #start(url) {
    this.#stop.abort();
    this.#stop = new AbortController();
    [this.#url, this.#startedAt, this.#player] = [url, performance.now(), null];
    this.node.replaceChildren();
    if (!url) this.#frameAt = -Infinity;
    // A stream that fails brings no frames, and that is what `isLive` goes by.
    else (/\.mjpe?g($|\?)/i.test(url) ? this.#draw(url) : this.#play(url)).catch(() => {});
  }

  /** @param {string} url */
  async #play(url) {
    const player = Object.assign(document.createElement("video"), { muted: true, src: url });
    player.playsInline = true;
    player.ontimeupdate = () => {
      if (this.#player === player) this.#frameAt = performance.now();
    };
    this.#stop.signal.onabort = () => {
      player.removeAttribute("src");
      player.load();
    };
    this.#player = this.node.appendChild(player);
    await player.play();
  }

  /** @param {string} url */
  async #draw(url) {
    const canvas = this.node.appendChild(document.createElement("canvas"));
    let isDecoding = false; // frames that come meanwhile are skipped, so none is shown late
    for await (const jpeg of motionJpegFrames(url, this.#stop.signal)) {
      if (isDecoding) continue;
      isDecoding = true;
      this.#paint(canvas, jpeg).finally(() => {
        isDecoding = false;
      });
    }
  }

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {Blob} jpeg
   */
  async #paint(canvas, jpeg) {
    const frame = await createImageBitmap(jpeg).catch(() => null);
    if (!frame || !canvas.isConnected) return;
    Object.assign(canvas, { width: frame.width, height: frame.height });
    canvas.getContext("bitmaprenderer")?.transferFromImageBitmap(frame);
    this.#frameAt = performance.now();
  }
}
