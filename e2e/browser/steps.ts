// What a person does on the page. Controls are found by role and name, as a screen reader finds them.
import assert from "node:assert/strict";

import type { Page } from "playwright-core";

type Role = Parameters<Page["getByRole"]>[0];

export function steps(page: Page) {
  const find = (role: string, name: string) => page.getByRole(role as Role, name ? { name, exact: true } : {});
  const pairs = (words: string[]) => words.flatMap((word, i) => (i % 2 ? [] : [[word, words[i + 1] ?? ""] as const]));

  return {
    async open(url: string) {
      await page.goto("about:blank");
      await page.goto(url);
      await page.getByRole("tabpanel").waitFor();
    },

    async go(tab: string) {
      await find("tab", tab).click();
      await find("tabpanel", tab).waitFor();
    },

    click: (name: string, role = "button") => find(role, name).click(),

    choose: (name: string, option: string) => find("combobox", name).selectOption({ label: option }),

    fill: (name: string, text: string) => find("textbox", name).fill(text),

    press: (key: string) => page.keyboard.press(key),

    async type(name: string, text: string) {
      await find("textbox", name).fill(text);
      await page.keyboard.press("Enter");
    },

    /** Fills the open dialog's fields, given as label and value in turn, and waits for it to be accepted. */
    async submit(button: string, ...fields: string[]) {
      const dialog = page.getByRole("dialog");
      for (const [name, value] of pairs(fields)) await dialog.getByRole("textbox", { name, exact: true }).fill(value);
      await dialog.getByRole("button", { name: button, exact: true }).click();
      await dialog.waitFor({ state: "detached" });
    },

    /** Uses the keyboard alone, and waits for the backend's answer. */
    async setAccess(host: string, level: string) {
      await find("combobox", `Access to ${host}`).press("Enter");
      const saved = page.waitForResponse((response) => response.request().method() === "PATCH");
      await page.getByRole("option", { name: new RegExp(`^${level}`) }).press("Enter");
      assert((await saved).ok());
      await page.getByRole("listbox").waitFor({ state: "detached" });
    },

    /** Waits until an element holds all the texts. An empty name matches any. */
    async see(role: string, name: string, ...texts: string[]) {
      await texts.reduce((found, hasText) => found.filter({ hasText }), find(role, name)).first().waitFor();
    },

    gone: (role: string, name: string) => find(role, name).waitFor({ state: "detached" }),

    /** Everything in the document, with what its fields hold. */
    content: () =>
      page.evaluate(() => [document.documentElement.outerHTML, ...[...document.querySelectorAll("input, textarea")].map((field) => (field as HTMLInputElement).value)].join()),

    count: (selector: string) => page.locator(selector).count(),

    /** Whether the text is light or dark once the system asks for a theme. */
    async textShade(colorScheme: string) {
      assert(colorScheme === "light" || colorScheme === "dark");
      await page.emulateMedia({ colorScheme });
      return page.evaluate(() => (Number(/\d+/.exec(getComputedStyle(document.body).color)?.[0]) > 127 ? "light" : "dark"));
    },

    async screenshot(path: string) {
      await page.screenshot({ path, fullPage: true, animations: "disabled" });
    },
  };
}
