import { Problem } from "./Problem";

export function Warnings({ children }: { children: (string | undefined)[] }) {
  return <Problem severity="warning">{children.filter(Boolean).join("\n")}</Problem>;
}
