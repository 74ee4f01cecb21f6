import { Button } from "@mui/material";
import { memo, useState } from "react";
import { change, route } from "../../api/client";
import type { Host, HostStatus, Level } from "../../api/types.gen";
import { useAction } from "../../api/useAction";
import { useSetting } from "../../api/useSetting";
import { Problem } from "../../components/Problem";
import { Row } from "../../components/Rows";
import { Summary } from "../../components/Summary";
import { Warnings } from "../../components/Warnings";
import { AccessSelect } from "./AccessSelect";
import { HostSettings } from "./HostSettings";
import { HostTags } from "./HostTags";
import { Reachability, TestResult } from "./Reachability";

interface Props {
  host: Host;
  levels: Level[];
}

function HostRowContent({ host, levels }: Props) {
  const path = route`/hosts/${host.name}`;
  const access = useSetting(host.access, (level) => change("hosts", "PATCH", path, { access: level }));
  const test = useAction();
  const [result, setResult] = useState<HostStatus>();
  const [editing, setEditing] = useState(false);
  const runTest = () => {
    setResult(undefined);
    test.run(() => change<HostStatus>("hosts", "POST", `${path}/test`).then(setResult));
  };
  const stopEditing = () => {
    setEditing(false);
    // It may be about settings that no longer hold.
    setResult(undefined);
  };
  return (
    <Row aria-label={host.name}>
      <Summary title={host.name} tags={<HostTags host={host} />}>
        {host.endpoint}
      </Summary>
      <Reachability status={host.status} />
      <AccessSelect host={host.name} levels={levels} value={access.value} onChange={access.set} />
      <div>
        <Button variant="text" aria-label={`Test connection to ${host.name}`} loading={test.busy} onClick={runTest}>
          Test
        </Button>
        <Button variant="text" aria-label={`Settings for ${host.name}`} onClick={() => setEditing(true)}>
          Settings
        </Button>
      </div>
      <Warnings>
        {[
          host.lapsed &&
            `Its access, shell patterns and mountable folders were given for ${host.lapsed}, and lapsed when the context changed. Choose a level to give them again.`,
          host.heldBy && `This is the same engine as ${host.heldBy}, whose lower access holds here too.`,
        ]}
      </Warnings>
      <Problem>{access.error ?? test.error}</Problem>
      {result && <TestResult status={result} onClose={() => setResult(undefined)} />}
      {editing && <HostSettings host={host} onClose={stopEditing} />}
    </Row>
  );
}

// Each answer from an engine brings a new list, in which all other hosts are as they were.
export const HostRow = memo(HostRowContent, (a, b) => JSON.stringify(a) === JSON.stringify(b));
