/** Splits a command line as a shell would, but expands nothing. */
export function splitWords(line: string): string[] {
  const piece = /'([^']*)'|"((?:[^"\\]|\\.)*)"|\\(.)|([^\s'"\\]+)/gs;
  const word = new RegExp(`(?:${piece.source})+`, "gs");
  const text = line.replace(/ \\\r?\n/g, " ");
  if (text.replace(word, "").trim()) throw new Error("The command has a quote that is not closed, or ends in a backslash.");
  const unquote = (_: string, single?: string, double?: string, escaped?: string, plain?: string) =>
    single ?? double?.replace(/\\(["\\$`])/g, "$1") ?? escaped ?? plain ?? "";
  return (text.match(word) ?? []).map((each) => each.replace(piece, unquote));
}

/** The reverse of splitWords. */
export function joinWords(words: string[] = []): string {
  return words.map((word) => (/^[^\s'"\\]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`)).join(" ");
}
