import { Box, Stack, Tab, Tabs, Typography } from "@mui/material";
import { useConnection } from "./api/connection";
import { Disconnected } from "./components/Disconnected";
import { go, usePlace } from "./navigation";
import { ActivityPage } from "./pages/activity/ActivityPage";
import { ConnectPage } from "./pages/connect/ConnectPage";
import { HostsPage } from "./pages/hosts/HostsPage";
import { ServersPage } from "./pages/servers/ServersPage";
import { SessionsPage } from "./pages/sessions/SessionsPage";

const pages = [
  { id: "hosts", title: "Hosts", Page: HostsPage },
  { id: "sessions", title: "Sessions", Page: SessionsPage },
  { id: "servers", title: "MCP Servers", Page: ServersPage },
  { id: "activity", title: "Activity", Page: ActivityPage },
  { id: "connect", title: "Connect", Page: ConnectPage },
] as const;

export function App() {
  const connection = useConnection();
  const { page } = usePlace();
  const { id, title, Page } = pages.find((each) => each.id === page) ?? pages[0];
  return (
    <Box sx={{ maxWidth: 1120, mx: "auto", px: { xs: 2, md: 4 }, pt: 3 }}>
      <Stack component="header" direction="row" sx={{ alignItems: "center", gap: 1.5 }}>
        <img src="./icon.svg" alt="" width={36} height={36} />
        <div>
          <Typography component="h1" variant="h3">
            MCP Ops
          </Typography>
          <Typography variant="body2" color="textSecondary">
            See and control what AI assistants do with Docker.
          </Typography>
        </div>
      </Stack>
      <Tabs
        value={id}
        aria-label="Pages"
        variant="scrollable"
        scrollButtons={false}
        sx={{ mt: 1.5, mb: 3, borderBottom: 1, borderColor: "divider", "& [role=tab]": { px: { xs: 1, sm: 2 } } }}
      >
        {pages.map((each) => (
          <Tab key={each.id} value={each.id} label={each.title} onClick={() => go(each.id)} />
        ))}
      </Tabs>
      <main>
        <Disconnected connection={connection} />
        {connection.seen && (
          <Box role="tabpanel" aria-label={title} sx={{ opacity: connection.state === "live" ? 1 : 0.5 }}>
            <Page />
          </Box>
        )}
      </main>
    </Box>
  );
}
