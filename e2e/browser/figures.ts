// Steps that take the page's figures. Times are read in the page, so the driver adds nothing to them.
import type { Page } from "playwright-core";

declare global {
  interface Window {
    shownAt?: Promise<number>;
  }
}

/** Runs in the page. Notes the time of the first frame in which an element holds the text. */
function watch([selector, text]: readonly [string, string]): void {
  window.shownAt = new Promise((resolve) => {
    const look = () => {
      if ([...document.querySelectorAll(selector)].some((element) => element.textContent.includes(text))) resolve(Date.now());
      else requestAnimationFrame(look);
    };
    requestAnimationFrame(look);
  });
}

export function figures(page: Page) {
  return {
    watch: (selector: string, text: string) => page.evaluate(watch, [selector, text] as const),

    /** When what was watched for came, in milliseconds since 1970. */
    shownAt: () => page.evaluate(() => window.shownAt),

    /** Milliseconds from the start of a navigation until an element holds the text. */
    async load(url: string, selector: string, text: string) {
      await page.goto("about:blank");
      const script = await page.addInitScript(watch, [selector, text] as const);
      await page.goto(url);
      await script.dispose();
      return page.evaluate(async () => Math.round(((await window.shownAt) ?? NaN) - performance.timeOrigin));
    },

    /** Milliseconds from a click on a tab until an element holds the text. */
    async turn(tab: string, selector: string, text: string) {
      await page.evaluate(watch, [selector, text] as const);
      return page.getByRole("tab", { name: tab }).evaluate(async (element: HTMLElement) => {
        const start = Date.now();
        element.click();
        return ((await window.shownAt) ?? NaN) - start;
      });
    },

    search: (text: string) => page.getByRole("searchbox").fill(text),

    /** The longest frame, in milliseconds, while the page is scrolled from top to bottom. */
    scroll: () =>
      page.evaluate(async () => {
        let longest = 0;
        let last = await new Promise(requestAnimationFrame);
        for (let y = 0; y < document.body.scrollHeight; y += 40) {
          scrollTo(0, y);
          const now = await new Promise(requestAnimationFrame);
          [longest, last] = [Math.max(longest, now - last), now];
        }
        return Math.round(longest);
      }),
  };
}
