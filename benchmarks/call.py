"""From the dealer's last touch to the result on her display: python -m benchmarks.call"""

import statistics
import tempfile
from contextlib import ExitStack
from pathlib import Path

from tests.support.pages import Studio
from tests.support.screens import chromium

HANDS = 40
UNTIL_DRAWN = """() => {
  window.delay = new Promise((resolve) => addEventListener("click", ({ timeStamp }) => {
    const look = () => document.querySelector(".hand .total")?.textContent
      ? setTimeout(() => resolve(performance.now() - timeStamp))  // once this frame is drawn
      : requestAnimationFrame(look);
    requestAnimationFrame(look);
  }, { once: true, capture: true }));
}"""
REQUEST = """async () => {
  const start = performance.now();
  await (await fetch("/session")).text();
  await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
  return performance.now() - start;
}"""


def natural(number):
    """Player 9 against Banker 0, with no pair, and other cards than the last hand's."""
    low, suit = number % 4, "SHDC"[number // 4 % 4]
    return [rank + suit for rank in ("A234"[low], "TJQK"[low], "8765"[low], "JQKT"[low])]


def main():
    delays, baseline = [], []
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        studio = Studio(stack, folder, stack.enter_context(chromium()))
        page = studio.open(studio.start_table({"rounds.confirm": "call"}).display_url)
        page.set_viewport_size({"width": 1280, "height": 800})
        for number in range(HANDS):
            studio.scanner.scan(*natural(number))
            page.wait_for_selector(".card.back >> nth=3")
            page.click("[data-call='player 9/2']")
            page.wait_for_selector("[aria-pressed=true]")
            page.evaluate(UNTIL_DRAWN)
            page.click("[data-call='banker 0/2']")
            delays.append(page.evaluate("window.delay"))
            baseline.append(page.evaluate(REQUEST))
    median, bare = statistics.median(delays), statistics.median(baseline)
    print(f"median {median:.0f} ms, slowest {max(delays):.0f} ms")
    print(f"{median / bare:.1f} times a request that does nothing and one frame ({bare:.0f} ms)")


if __name__ == "__main__":
    main()
