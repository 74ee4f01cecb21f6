import { Alert, AlertTitle, LinearProgress } from "@mui/material";
import type { Connection } from "../api/connection";
import { inDesktop } from "../api/desktop";
import { Code } from "./Code";

/** Says why the page has no backend, and what to do about it. */
export function Disconnected({ connection: { state, cause } }: { connection: Connection }) {
  if (state === "live") return null;
  if (state === "starting") return <LinearProgress aria-label="Starting MCP Ops" />;
  if (inDesktop) {
    return (
      <Alert severity="warning" sx={{ mb: 3, whiteSpace: "pre-wrap" }}>
        <AlertTitle>Restarting MCP Ops</AlertTitle>
        Your assistants keep working, within the same limits. If this lasts, reinstall the extension.
        <Code sx={{ display: "block", mt: 0.5 }}>{cause}</Code>
      </Alert>
    );
  }
  return (
    <Alert severity="warning" sx={{ mb: 3 }}>
      <AlertTitle>{state === "lost" ? "MCP Ops has stopped serving this page" : "This link is no longer valid"}</AlertTitle>
      Run <Code>docker mcpops ui</Code> to open a new one. Your assistants keep working, within the same limits.
    </Alert>
  );
}
