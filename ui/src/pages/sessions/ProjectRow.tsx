import { Box, Button, Stack, Typography } from "@mui/material";
import { useState } from "react";
import { change, route } from "../../api/client";
import type { Host, Notice, Project } from "../../api/types.gen";
import { useAction } from "../../api/useAction";
import { Problem } from "../../components/Problem";
import { Row } from "../../components/Rows";
import { Summary } from "../../components/Summary";
import { Tag } from "../../components/Tag";
import { facts } from "../../format";
import { allowsShell, openSession } from "./open";
import { Pools } from "./Pools";

export function ProjectRow({ host, project }: { host: Host; project: Project }) {
  const { container } = project;
  const path = route`/hosts/${host.name}/projects/${container}`;
  const [notice, setNotice] = useState("");
  const reload = useAction();
  const open = useAction();
  const runReload = () => {
    setNotice("");
    reload.run(async () => setNotice((await change<Notice>("audit", "POST", `${path}/reload`)).message));
  };
  return (
    <Row aria-label={`${container} on ${host.name}`}>
      <Summary title={container} tags={<Tag>{host.name}</Tag>}>
        {facts(project.image, project.status)}
      </Summary>
      <Box sx={{ width: 320 }}>
        {allowsShell(host) ? (
          // FPM has no pools to read while it reloads.
          !reload.busy && <Pools path={path} />
        ) : (
          <Typography variant="body2" color="textSecondary">
            Pool load needs Shell access to {host.name}.
          </Typography>
        )}
      </Box>
      <Stack direction="row">
        <Button
          variant="text"
          aria-label={`Reload PHP-FPM in ${container}`}
          disabled={host.access === "read"}
          loading={reload.busy}
          onClick={runReload}
        >
          Reload
        </Button>
        <Button
          variant="text"
          aria-label={`Open shell in ${container}`}
          disabled={!allowsShell(host)}
          loading={open.busy}
          onClick={() => open.run(() => openSession({ host: host.name, container }))}
        >
          Open shell
        </Button>
      </Stack>
      <Problem onClose={reload.dismiss}>{reload.error}</Problem>
      <Problem onClose={open.dismiss}>{open.error}</Problem>
      <Problem severity="success" onClose={() => setNotice("")}>
        {notice}
      </Problem>
    </Row>
  );
}
