// Requests that change something. Each has an id, so it can safely be sent again.

import { say } from "../../web/static/catalogue.js";
import { call } from "../../web/static/session.js";

const TRIES = 8;
const RETRY_MS = 500;

// `crypto.randomUUID` is missing on a page that a phone has opened without TLS.
export const newId = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

/** @param {unknown} error */
export const reasonOf = (error) => (error instanceof Error ? error.message : String(error));

/**
 * @template Answer
 * @param {string} url
 * @param {object} body
 * @returns {Promise<Answer>}
 */
export async function sendOnce(url, body) {
  const request = newId();
  for (let tries = 0; tries < TRIES; tries++) {
    try {
      return await call("POST", url, { ...body, request });
    } catch (error) {
      if (error instanceof Error && "status" in error) throw error;
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
  }
  throw new Error(say("play.no_answer"));
}
