import { Alert, AlertTitle, styled } from "@mui/material";
import type { HostState, HostStatus } from "../../api/types.gen";
import { Message } from "../../components/Message";
import { Status, type Tone } from "../../components/Status";
import { capitalized, count, facts } from "../../format";

const states: Record<HostState, [Tone, string]> = {
  up: ["good", "Reachable"],
  down: ["bad", "Unreachable"],
  checking: ["idle", "Checking…"],
  off: ["idle", "Not checked"],
};

function engine({ version = "", containers, running }: HostStatus): string {
  return facts(
    `Engine ${version.replace(/\+.*/, "")}`,
    containers ? `${running} of ${count(containers, "container")} up` : "no containers",
  );
}

const Column = styled("div")(({ theme: { palette, typography } }) => ({
  width: 280,
  "& > div": {
    ...typography.body2,
    color: palette.text.secondary,
    paddingLeft: 16,
    overflow: "hidden",
    whiteSpace: "nowrap",
    textOverflow: "ellipsis",
  },
}));

export function Reachability({ status }: { status: HostStatus }) {
  const [tone, label] = states[status.state];
  const detail = status.state === "up" ? engine(status) : capitalized(status.problem ?? "");
  return (
    <Column>
      <Status tone={tone}>{label}</Status>
      <div title={detail}>{detail}</div>
    </Column>
  );
}

export function TestResult({ status, onClose }: { status: HostStatus; onClose: () => void }) {
  const up = status.state === "up";
  return (
    <Alert severity={up ? "success" : "error"} onClose={onClose} sx={{ width: "100%", overflowWrap: "anywhere" }}>
      <AlertTitle sx={{ fontSize: "inherit", fontWeight: 600 }}>{up ? "Connected" : capitalized(status.problem ?? "")}</AlertTitle>
      {up ? engine(status) : <Message>{capitalized(status.fix ?? "")}</Message>}
    </Alert>
  );
}
