import { Box } from "@mui/material";
import { Fragment } from "react";
import type { Server } from "../../api/types.gen";
import { Card } from "../../components/Card";
import { Code } from "../../components/Code";
import { facts } from "../../format";
import { ServerStatus } from "./ServerStatus";
import { joinWords } from "./words";

export function Definition({ server }: { server: Server }) {
  const code = (text?: string) => text && <Code>{text}</Code>;
  const rows = {
    Status: <ServerStatus server={server} />,
    Container: server.status !== server.state && server.status,
    "Runs on": facts(server.host, server.image),
    URL: code(server.url),
    Command: code(joinWords(server.command)),
    Transport: facts(
      server.transport,
      server.port !== undefined && `port ${server.port}`,
      server.path,
      server.keepRunning && "keeps running",
    ),
    Environment: code(server.env?.map(({ name }) => name).join(", ")),
    Headers: code(server.headers?.map(({ name }) => name).join(", ")),
    Mounts: code(server.mounts?.join(", ")),
  };
  return (
    <Card
      component="dl"
      sx={{ m: 0, p: 2, display: "grid", gridTemplateColumns: "110px minmax(0, 1fr)", alignItems: "baseline", gap: 1, fontSize: 13 }}
    >
      {Object.entries(rows)
        .filter(([, value]) => value)
        .map(([label, value]) => (
          <Fragment key={label}>
            <Box component="dt" sx={{ color: "text.secondary" }}>
              {label}
            </Box>
            <Box component="dd" sx={{ m: 0 }}>
              {value}
            </Box>
          </Fragment>
        ))}
    </Card>
  );
}
