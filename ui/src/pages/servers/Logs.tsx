import { Box } from "@mui/material";
import type { Server } from "../../api/types.gen";
import { useText } from "../../api/useText";
import { Output } from "../../components/Output";
import { Section } from "../../components/Section";

export function Logs({ server, path }: { server: Server; path: string }) {
  const { text, error } = useText(`${path}/logs?tail=200&follow=true`);
  const empty = server.state === "not running" ? "It is not running, so it has no logs." : "Nothing logged yet.";
  return (
    <Section title="Logs" hint="What the server writes to standard error.">
      <Output label={`Logs of ${server.name}`}>
        {text}
        <Box sx={{ color: "text.secondary" }}>{error ?? (!text && empty)}</Box>
      </Output>
    </Section>
  );
}
