// The form with which a visitor joins or signs in.

import { $, setText } from "../../web/static/dom.js";
import { call } from "../../web/static/session.js";
import { reasonOf } from "./requests.js";

const NEW_HERE = " If you are new here, press Join.";

/** Resolves once the visitor is signed in. */
export async function enter() {
  if (await call("GET", "/player").catch(() => null)) return;
  const form = /** @type {HTMLFormElement} */ ($("#entrance form"));
  $("#entrance").hidden = false;
  await new Promise((resolve) => {
    form.onsubmit = (event) => {
      event.preventDefault();
      const url = event.submitter?.dataset.url ?? "/player";
      call("POST", url, Object.fromEntries(new FormData(form))).then(resolve, (error) =>
        setText($(".problem", form), reasonOf(error) + (error.status === 401 ? NEW_HERE : "")),
      );
    };
  });
  form.reset();
  $("#entrance").hidden = true;
}
