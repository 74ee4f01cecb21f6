import { Code } from "./Code";

/** A message from the backend, with the command that ends it set as code. */
export function Message({ children }: { children: string }) {
  return children.split(/(?<=: )(docker .*)$/m).map((part, i) => (i % 2 ? <Code key={i}>{part}</Code> : part));
}
