import { Button } from "@mui/material";
import { useState } from "react";
import { change, route } from "../../api/client";
import type { Assistant, Connected } from "../../api/types.gen";
import { useAction } from "../../api/useAction";
import { Problem } from "../../components/Problem";
import { Row } from "../../components/Rows";
import { Status } from "../../components/Status";
import { Summary } from "../../components/Summary";
import { Warnings } from "../../components/Warnings";

export function AssistantRow({ assistant }: { assistant: Assistant }) {
  const { title, connected, found, problem, fix } = assistant;
  const action = useAction();
  const [notes, setNotes] = useState<string[]>([]);
  const button = (verb: string, method: string) => (
    <Button
      variant={method === "PUT" ? "outlined" : "text"}
      aria-label={`${verb} ${title}`}
      loading={action.busy}
      onClick={() =>
        action.run(async () => setNotes((await change<Connected>("connect", method, route`/assistants/${assistant.client}`)).notes))
      }
      sx={{ width: 104 }}
    >
      {verb}
    </Button>
  );
  return (
    <Row aria-label={title}>
      <Summary title={title}>{assistant.path}</Summary>
      {connected ? (
        <Status tone={problem ? "warn" : "good"}>Connected</Status>
      ) : (
        <Status tone="idle">{found ? "Not connected" : "Not found"}</Status>
      )}
      {connected && problem && button("Repair", "PUT")}
      {connected ? button("Disconnect", "DELETE") : button("Connect", "PUT")}
      <Warnings>{[problem, problem && fix]}</Warnings>
      <Problem onClose={action.dismiss}>{action.error}</Problem>
      <Problem severity="info" onClose={() => setNotes([])}>
        {notes.join("\n")}
      </Problem>
    </Row>
  );
}
