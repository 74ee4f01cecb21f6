import { Box, Button, Link } from "@mui/material";
import { useState } from "react";
import type { ServerList } from "../../api/types.gen";
import { useResource } from "../../api/useResource";
import { Code } from "../../components/Code";
import { Empty } from "../../components/Empty";
import { Loaded } from "../../components/Loaded";
import { Problem } from "../../components/Problem";
import { Row, Rows } from "../../components/Rows";
import { Section } from "../../components/Section";
import { Summary } from "../../components/Summary";
import { Tag } from "../../components/Tag";
import { usePlace } from "../../navigation";
import { ServerDetail } from "./ServerDetail";
import { ServerForm } from "./ServerForm";
import { ServerStatus } from "./ServerStatus";
import { joinWords } from "./words";

export function ServersPage() {
  const list = useResource<ServerList>("/servers", "servers");
  const [adding, setAdding] = useState(false);
  const [notice, setNotice] = useState("");
  const { item } = usePlace();
  const chosen = list.data?.servers.find((server) => server.name === item);
  if (chosen) return <Loaded resource={list}>{() => <ServerDetail key={chosen.name} server={chosen} onDeleted={setNotice} />}</Loaded>;

  const add = (
    <Button variant="contained" onClick={() => setAdding(true)}>
      New server
    </Button>
  );
  return (
    <Section title="MCP Servers" hint="Run other MCP servers in containers. Every connected assistant gets their tools." actions={add}>
      <Problem severity="warning" onClose={() => setNotice("")}>
        {notice}
      </Problem>
      <Loaded resource={list}>
        {({ servers }) =>
          servers.length === 0 ? (
            <Empty title="No servers yet">
              Add one from an npm package, an image or a URL. To take over those that an assistant already has, run{" "}
              <Code>docker mcpops server import claude-desktop</Code>
            </Empty>
          ) : (
            <Rows label="MCP servers">
              {servers.map((server) => (
                <Row key={server.name} aria-label={server.name}>
                  <Summary
                    title={<Link href={`#/servers/${server.name}`}>{server.name}</Link>}
                    tags={server.host && <Tag>{server.host}</Tag>}
                  >
                    {server.description || server.url || joinWords(server.command) || server.image}
                  </Summary>
                  <Box sx={{ width: 60, fontSize: 13, color: "text.secondary" }}>{server.transport}</Box>
                  <Box sx={{ width: 120 }}>
                    <ServerStatus server={server} />
                  </Box>
                </Row>
              ))}
            </Rows>
          )
        }
      </Loaded>
      {adding && <ServerForm onClose={() => setAdding(false)} />}
    </Section>
  );
}
