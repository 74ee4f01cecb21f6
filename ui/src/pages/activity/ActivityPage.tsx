import { Button, Stack, Typography } from "@mui/material";
import { useState } from "react";
import { useConnection } from "../../api/connection";
import type { AuditPage } from "../../api/types.gen";
import { useResource } from "../../api/useResource";
import { Empty } from "../../components/Empty";
import { Loaded } from "../../components/Loaded";
import { Section } from "../../components/Section";
import { Status } from "../../components/Status";
import { Entries } from "./Entries";
import { Filters, type Filter } from "./Filters";

export function ActivityPage() {
  const [filter, setFilter] = useState<Filter>({ text: "", host: "", outcome: "" });
  // Where each older page that the reader has stepped to begins.
  const [cursors, setCursors] = useState<string[]>([]);
  const query = Object.entries({ ...filter, before: cursors.at(-1) ?? "", limit: "50" }).filter(([, value]) => value);
  const log = useResource<AuditPage>(`/audit?${new URLSearchParams(query).toString()}`, "audit");
  const live = useConnection().state === "live" && cursors.length === 0;
  const next = log.data?.next;
  const turn = (to: string[]) => {
    setCursors(to);
    scrollTo(0, 0);
  };
  const narrow = (to: Filter) => {
    setFilter(to);
    setCursors([]);
  };
  const empty = Object.values(filter).some(Boolean) ? (
    <Empty title="No calls match">Try fewer words, or another host or outcome.</Empty>
  ) : (
    <Empty title="No activity yet">Each call that an assistant makes shows here as it happens, whether it was allowed or refused.</Empty>
  );
  return (
    <Section
      title="Activity"
      hint="Every call by an assistant, and your own shells and reloads, newest first. Secrets are masked."
      actions={live && <Status tone="good">Live</Status>}
    >
      <Filters value={filter} onChange={narrow} />
      <Loaded resource={log}>{({ entries }) => (entries.length > 0 ? <Entries entries={entries} /> : empty)}</Loaded>
      {(next !== undefined || cursors.length > 0) && (
        <Stack component="nav" aria-label="Pages of the log" direction="row" sx={{ alignItems: "center", justifyContent: "end", gap: 1 }}>
          <Button variant="text" disabled={cursors.length === 0} onClick={() => turn(cursors.slice(0, -1))}>
            Newer
          </Button>
          <Typography variant="body2">Page {cursors.length + 1}</Typography>
          <Button variant="text" disabled={!next || next === cursors.at(-1)} onClick={() => turn([...cursors, next ?? ""])}>
            Older
          </Button>
        </Stack>
      )}
    </Section>
  );
}
