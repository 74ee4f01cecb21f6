import { Link } from "@mui/material";
import { route } from "../../api/client";
import type { Server } from "../../api/types.gen";
import { Section } from "../../components/Section";
import { Warnings } from "../../components/Warnings";
import { Definition } from "./Definition";
import { Logs } from "./Logs";
import { ServerActions } from "./ServerActions";
import { Tools } from "./Tools";

export function ServerDetail({ server, onDeleted }: { server: Server; onDeleted: (notice: string) => void }) {
  const path = route`/servers/${server.name}`;
  return (
    <>
      <Link href="#/servers" variant="body2" sx={{ display: "inline-block", mb: 1 }}>
        ‹ All servers
      </Link>
      <Section title={server.name} hint={server.description} actions={<ServerActions server={server} path={path} onDeleted={onDeleted} />}>
        <Warnings>{[server.problem]}</Warnings>
        <Definition server={server} />
      </Section>
      <Tools server={server} path={path} />
      {!server.url && <Logs key={[server.state, server.containers].join()} server={server} path={path} />}
    </>
  );
}
