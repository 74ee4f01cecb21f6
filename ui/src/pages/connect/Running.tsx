import type { RunningAssistant } from "../../api/types.gen";
import { Empty } from "../../components/Empty";
import { Row, Rows } from "../../components/Rows";
import { Status } from "../../components/Status";
import { Summary } from "../../components/Summary";
import { Warnings } from "../../components/Warnings";
import { count, facts, moment } from "../../format";

export function Running({ assistants }: { assistants: RunningAssistant[] }) {
  if (assistants.length === 0) return <Empty title="No assistant is running">Connect one below, then start or restart it.</Empty>;
  return (
    <Rows label="Running assistants">
      {assistants.map(({ id, client, pid, startedAt, sessions, otherConfig, problem }) => (
        <Row key={id}>
          <Summary title={client || "Unnamed assistant"}>
            {facts(`Since ${moment(startedAt)}`, `process ${pid}`, sessions > 0 && count(sessions, "open session"))}
          </Summary>
          <Status tone={problem ? "warn" : "good"}>Running</Status>
          <Warnings>{[problem, otherConfig && `It uses ${otherConfig}, so the settings on this page do not apply to it.`]}</Warnings>
        </Row>
      ))}
    </Rows>
  );
}
