import { Button, LinearProgress, Typography } from "@mui/material";
import type { Server, ServerReport } from "../../api/types.gen";
import { useResource } from "../../api/useResource";
import { Empty } from "../../components/Empty";
import { Loaded } from "../../components/Loaded";
import { Problem } from "../../components/Problem";
import { Section } from "../../components/Section";
import { capitalized, count, facts } from "../../format";
import { ToolList } from "./ToolList";
import { useTest } from "./useTest";

function passed({ server, version, tools, prompts, resources }: ServerReport): string {
  return facts(
    `Connected to ${server} ${version}`,
    count(tools.length, "tool"),
    prompts > 0 && count(prompts, "prompt"),
    resources > 0 && count(resources, "resource"),
  );
}

export function Tools({ server, path }: { server: Server; path: string }) {
  const known = useResource<ServerReport>(`${path}/tools`, "servers");
  const test = useTest(path);
  const button = (
    <Button variant="contained" loading={test.busy} onClick={test.start}>
      Test Connection
    </Button>
  );
  return (
    <Section title="Tools" hint="Each tool that is on takes room in every assistant's context." actions={button}>
      {test.busy && (
        <div role="status">
          <LinearProgress aria-label="Testing" sx={{ borderRadius: 1, mb: 1 }} />
          <Typography variant="body2" color="textSecondary">
            {capitalized(test.progress)}…
          </Typography>
        </div>
      )}
      <Problem>{test.error}</Problem>
      <Problem severity="success">{test.report && passed(test.report)}</Problem>
      <Loaded resource={known}>
        {(report) =>
          report.tools.length > 0 ? (
            <ToolList server={server} path={path} tools={report.tools} />
          ) : (
            <Empty title={report.known ? "This server has no tools" : "Its tools are not known yet"}>
              Test Connection starts the server and asks it what it offers.
            </Empty>
          )
        }
      </Loaded>
    </Section>
  );
}
