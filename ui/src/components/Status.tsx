import { styled } from "@mui/material";
import type { PropsWithChildren } from "react";

export type Tone = "good" | "busy" | "warn" | "bad" | "idle";

const Dotted = styled("span")(({ theme: { palette } }) => ({
  display: "inline-flex",
  alignItems: "center",
  gap: 8,
  fontSize: 13,
  whiteSpace: "nowrap",
  "&::before": { content: '""', width: 8, height: 8, flex: "none", borderRadius: "50%", background: palette.text.disabled },
  "&.good::before": { background: palette.success.main },
  "&.busy::before": { background: palette.primary.main },
  "&.warn::before": { background: palette.warning.main },
  "&.bad::before": { background: palette.error.main },
}));

/** A state in words, behind a coloured dot. */
export function Status({ tone, children }: PropsWithChildren<{ tone: Tone }>) {
  return <Dotted className={tone}>{children}</Dotted>;
}
