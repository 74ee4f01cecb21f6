import { Box } from "@mui/material";
import { useText } from "../../api/useText";
import { Output } from "../../components/Output";
import { Problem } from "../../components/Problem";

export function Transcript({ path, container }: { path: string; container: string }) {
  const { text, error } = useText(`${path}/transcript`);
  // With a capture group, the odd parts of a split are the matches: here, the commands.
  const parts = text.split(/^(\$ .*)$/m);
  return (
    <>
      <Output label={`Transcript of ${container}`} height={240}>
        {parts.map((part, i) => (i % 2 ? <b key={i}>{part}</b> : part))}
        {!text && <Box sx={{ color: "text.secondary" }}>No commands yet.</Box>}
      </Output>
      <Problem>{error}</Problem>
    </>
  );
}
