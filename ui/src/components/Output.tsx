import { Box } from "@mui/material";
import { useLayoutEffect, useRef, type PropsWithChildren } from "react";
import { monospace } from "./Code";

/** Terminal text that follows its own end, unless the reader has scrolled up. */
export function Output({ label, height, children }: PropsWithChildren<{ label: string; height?: number }>) {
  const box = useRef<HTMLElement>(null);
  const following = useRef(true);
  useLayoutEffect(() => {
    if (following.current) box.current?.scrollTo(0, box.current.scrollHeight);
  });
  return (
    <Box
      ref={box}
      role="log"
      aria-label={label}
      tabIndex={0}
      onScroll={({ currentTarget: el }) => (following.current = el.scrollHeight - el.scrollTop - el.clientHeight < 24)}
      sx={{
        height,
        maxHeight: height ?? 320,
        p: 1.5,
        overflow: "auto",
        borderRadius: 1,
        bgcolor: "action.hover",
        font: `12.5px/1.6 ${monospace}`,
        whiteSpace: "pre-wrap",
        overflowWrap: "anywhere",
      }}
    >
      {children}
    </Box>
  );
}
