import { Box, Typography } from "@mui/material";
import { route } from "../../api/client";
import type { Host, ProjectList } from "../../api/types.gen";
import { useResource } from "../../api/useResource";
import { Empty } from "../../components/Empty";
import { Problem } from "../../components/Problem";
import { Row, Rows } from "../../components/Rows";
import { ProjectRow } from "./ProjectRow";

const pollMs = 15_000;

function HostProjects({ host }: { host: Host }) {
  const { data, error } = useResource<ProjectList>(route`/hosts/${host.name}/projects`, pollMs, host.status.running);
  if (error) {
    return (
      <Row>
        <Problem severity="warning">{error}</Problem>
      </Row>
    );
  }
  if (!data) return <template aria-busy />;
  return data.projects.map((project) => <ProjectRow key={project.id} host={host} project={project} />);
}

export function Projects({ hosts }: { hosts: Host[] }) {
  const inState = (state: string) => hosts.filter((host) => host.status.state === state);
  const down = inState("down").map((host) => host.name);
  // Each host adds its rows as it answers, so only the document knows whether there are any.
  return (
    <>
      <Box
        sx={{
          "&:has(li) > div, &:not(:has(li)) > ul, &:has([aria-busy]) > .none, &:not(:has([aria-busy])) > .looking": { display: "none" },
        }}
      >
        <Rows label="PHP projects">
          {inState("up").map((host) => (
            <HostProjects key={host.name} host={host} />
          ))}
          {inState("checking").length > 0 && <template aria-busy />}
        </Rows>
        <div className="looking">
          <Empty title="Looking for PHP projects…" />
        </div>
        <div className="none">
          <Empty title="No PHP projects">Start a container that runs PHP-FPM, and it shows here with the load of its pools.</Empty>
        </div>
      </Box>
      {down.length > 0 && (
        <Typography variant="body2" color="textSecondary">
          Unreachable, so not searched: {down.join(", ")}
        </Typography>
      )}
    </>
  );
}
