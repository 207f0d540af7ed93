// The form with which a visitor joins or signs in.

import { say } from "../../web/static/catalogue.js";
import { $, setText } from "../../web/static/dom.js";
import { call } from "../../web/static/session.js";
import { reasonOf } from "./requests.js";

/** Resolves once the visitor is signed in. */
export async function enter() {
  if (await call("GET", "/player").catch(() => null)) return;
  const form = /** @type {HTMLFormElement} */ ($("#entrance form"));
  $("#entrance").hidden = false;
  await new Promise((resolve) => {
    form.onsubmit = (event) => {
      event.preventDefault();
      const url = event.submitter?.dataset.url ?? "/player";
      call("POST", url, Object.fromEntries(new FormData(form))).then(resolve, (error) => {
        const why = reasonOf(error);
        setText(
          $(".problem", form),
          error.status === 401 ? say("play.entrance.new_here", { why }) : why,
        );
      });
    };
  });
  form.reset();
  $("#entrance").hidden = true;
}
