import { Button } from "@mui/material";
import { useState } from "react";
import type { HostList, SessionList } from "../../api/types.gen";
import { useResource } from "../../api/useResource";
import { Empty } from "../../components/Empty";
import { Loaded } from "../../components/Loaded";
import { Rows } from "../../components/Rows";
import { Section } from "../../components/Section";
import { Warnings } from "../../components/Warnings";
import { go, usePlace } from "../../navigation";
import { NewSession } from "./NewSession";
import { allowsShell } from "./open";
import { Projects } from "./Projects";
import { SessionRow } from "./SessionRow";

export function SessionsPage() {
  const list = useResource<SessionList>("/sessions", "sessions");
  const hosts = useResource<HostList>("/hosts", "hosts");
  const [opening, setOpening] = useState(false);
  const { item } = usePlace();
  const open = (
    <Button variant="contained" disabled={!hosts.data} onClick={() => setOpening(true)}>
      New session
    </Button>
  );
  return (
    <>
      <Section title="Open sessions" hint="The shells of every running assistant, and your own." actions={open}>
        <Loaded resource={list}>
          {({ sessions, warnings }) => {
            // One transcript at a time, since each holds one of the browser's few connections.
            // The oldest is the fallback, so that a new session never takes the place of the one being read.
            const [oldest] = [...sessions].sort((a, b) => Date.parse(a.createdAt) - Date.parse(b.createdAt));
            const shown = sessions.find((session) => session.sessionId === item) ?? oldest;
            return (
              <>
                <Warnings>{warnings}</Warnings>
                {shown ? (
                  <Rows label="Open sessions">
                    {sessions.map((session) => (
                      <SessionRow
                        key={session.sessionId}
                        session={session}
                        expanded={session === shown}
                        onExpand={() => go("sessions", session.sessionId)}
                      />
                    ))}
                  </Rows>
                ) : (
                  <Empty title="No open sessions">
                    When an assistant opens a shell in a container, you can watch it here, interrupt it or close it.
                  </Empty>
                )}
              </>
            );
          }}
        </Loaded>
      </Section>
      <Section title="PHP projects" hint="Running PHP containers on the hosts that assistants can see.">
        <Loaded resource={hosts}>{(data) => <Projects hosts={data.hosts} />}</Loaded>
      </Section>
      {opening && <NewSession hosts={hosts.data?.hosts.filter(allowsShell) ?? []} onClose={() => setOpening(false)} />}
    </>
  );
}
