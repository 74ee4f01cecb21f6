import { Box } from "@mui/material";
import type { PropsWithChildren } from "react";

const colors = { good: "success.main", busy: "primary.main", warn: "warning.main", bad: "error.main", idle: "text.disabled" };

export type Tone = keyof typeof colors;

/** A state in words, behind a coloured dot. */
export function Status({ tone, children }: PropsWithChildren<{ tone: Tone }>) {
  return (
    <Box component="span" sx={{ display: "inline-flex", alignItems: "center", gap: 1, fontSize: 13, whiteSpace: "nowrap" }}>
      <Box component="span" sx={{ width: 8, height: 8, flex: "none", borderRadius: "50%", bgcolor: colors[tone] }} />
      {children}
    </Box>
  );
}
