import { styled, TableCell, TableRow, Typography } from "@mui/material";
import { memo } from "react";
import type { AuditEntry } from "../../api/types.gen";
import { Code } from "../../components/Code";
import { Message } from "../../components/Message";
import { Status } from "../../components/Status";
import { duration, moment } from "../../format";
import { outcomes } from "./outcomes";

/** One line that opens to its full length. */
const Call = styled("details")(({ theme }) => ({
  "& summary": { cursor: "pointer", listStyle: "none", color: theme.palette.text.secondary },
  "& b": { color: theme.palette.text.primary, fontWeight: 600 },
  "&:not([open]) summary": { overflow: "hidden", whiteSpace: "nowrap", textOverflow: "ellipsis" },
}));

/** Arguments as they would be typed for `docker mcpops call`, less the host, which has its own column. */
function typed(json: string): string {
  try {
    return Object.entries(JSON.parse(json) as object)
      .filter(([name]) => name !== "host")
      .map(([name, value]) => `${name}=${JSON.stringify(value).replace(/^"([\w./:-]+)"$/, "$1")}`)
      .join(" ");
  } catch {
    // The log cuts long arguments short.
    return json;
  }
}

function EntryRow({ entry }: { entry: AuditEntry }) {
  const { tone, label } = outcomes[entry.outcome];
  return (
    <TableRow className={entry.outcome}>
      <TableCell title={entry.time}>{moment(entry.time)}</TableCell>
      <TableCell>
        <Status tone={tone}>{label}</Status>
      </TableCell>
      <TableCell>
        <Call>
          <summary>
            <b>{entry.tool}</b> <Code>{typed(entry.arguments)}</Code>
          </summary>
        </Call>
        {entry.error && (
          <Typography variant="body2" color={entry.outcome === "refused" ? "error" : "textSecondary"}>
            <Message>{entry.error.replace(/^refused: /, "")}</Message>
          </Typography>
        )}
      </TableCell>
      <TableCell>{entry.host}</TableCell>
      <TableCell>{entry.client}</TableCell>
      <TableCell>{entry.outcome !== "started" && duration(entry.durationMs)}</TableCell>
    </TableRow>
  );
}

export const Entry = memo(EntryRow, (a, b) => a.entry.key === b.entry.key && a.entry.outcome === b.entry.outcome);
