import { Button, Stack } from "@mui/material";
import { change, route } from "../../api/client";
import type { Session } from "../../api/types.gen";
import { useAction } from "../../api/useAction";
import { Problem } from "../../components/Problem";
import { Row } from "../../components/Rows";
import { Status } from "../../components/Status";
import { Summary } from "../../components/Summary";
import { Tag } from "../../components/Tag";
import { facts, moment } from "../../format";
import { Prompt } from "./Prompt";
import { Transcript } from "./Transcript";

interface Props {
  session: Session;
  expanded: boolean;
  onExpand: () => void;
}

export function SessionRow({ session, expanded, onExpand }: Props) {
  const { container, running, own } = session;
  const path = route`/sessions/${session.sessionId}`;
  const action = useAction();
  return (
    <Row aria-label={`Session in ${container}`}>
      <Summary title={container} tags={<Tag>{session.host}</Tag>}>
        {facts(own ? "You" : session.client, session.user, session.workingDir, `opened ${moment(session.createdAt)}`)}
      </Summary>
      <span title={running}>
        <Status tone={running ? "busy" : "idle"}>{running ? "Running a command" : "Idle"}</Status>
      </span>
      <Stack direction="row">
        <Button variant="text" aria-label={`Watch session in ${container}`} disabled={expanded} onClick={onExpand}>
          Watch
        </Button>
        <Button
          variant="text"
          aria-label={`Interrupt session in ${container}`}
          disabled={!running}
          onClick={() => action.run(() => change("sessions", "POST", `${path}/interrupt`))}
        >
          Interrupt
        </Button>
        <Button
          variant="text"
          color="error"
          aria-label={`Close session in ${container}`}
          onClick={() => action.run(() => change("sessions", "DELETE", path))}
        >
          Close
        </Button>
      </Stack>
      <Problem onClose={action.dismiss}>{action.error}</Problem>
      {expanded && (
        <Stack sx={{ width: "100%", gap: 1.5, pb: 0.5 }}>
          <Transcript path={path} container={container} />
          {own && <Prompt path={path} running={Boolean(running)} />}
        </Stack>
      )}
    </Row>
  );
}
