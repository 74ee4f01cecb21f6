export function count(n: number, noun: string): string {
  return `${n.toLocaleString()} ${noun}${n === 1 ? "" : "s"}`;
}

/** Joins the facts that are present into one line. */
export function facts(...parts: (string | false | undefined)[]): string {
  return parts.filter(Boolean).join(" · ");
}

export function capitalized(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

// Made at first use: loading the locale's data would hold up the first paint.
let timeOnly: Intl.DateTimeFormat | undefined;
let withDay: Intl.DateTimeFormat | undefined;

/** The time of day, with the date unless it is today's. */
export function moment(iso: string): string {
  timeOnly ??= new Intl.DateTimeFormat(undefined, { timeStyle: "medium", hourCycle: "h23" });
  withDay ??= new Intl.DateTimeFormat(undefined, { month: "short", day: "numeric", hour: "2-digit", minute: "2-digit", hourCycle: "h23" });
  const date = new Date(iso);
  return (date.toDateString() === new Date().toDateString() ? timeOnly : withDay).format(date);
}

export function duration(ms: number): string {
  return ms < 1000 ? `${Math.round(ms)} ms` : `${(ms / 1000).toFixed(1)} s`;
}

export function size(bytes: number): string {
  return bytes < 1024 ? `${bytes} B` : `${(bytes / 1024).toFixed(1)} KB`;
}

/** The lines of a text area that hold something. */
export function lines(text: string): string[] {
  return text
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean);
}

/** The items of the first list that the second lacks. */
export function without(items: string[], others: string[]): string[] {
  return items.filter((item) => !others.includes(item));
}
