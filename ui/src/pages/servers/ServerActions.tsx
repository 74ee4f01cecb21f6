import { Button } from "@mui/material";
import { useState } from "react";
import { change } from "../../api/client";
import type { Notice, Server } from "../../api/types.gen";
import { useAction } from "../../api/useAction";
import { useSetting } from "../../api/useSetting";
import { FormDialog } from "../../components/FormDialog";
import { Problem } from "../../components/Problem";
import { Toggle } from "../../components/Toggle";
import { go } from "../../navigation";
import { ServerForm } from "./ServerForm";

interface Props {
  server: Server;
  path: string;
  onDeleted: (notice: string) => void;
}

export function ServerActions({ server, path, onDeleted }: Props) {
  const [dialog, setDialog] = useState<"edit" | "delete">();
  const close = () => setDialog(undefined);
  const stop = useAction();
  const enabled = useSetting(server.enabled, async (on) => {
    const { message } = await change<Notice>("servers", "POST", `${path}/${on ? "enable" : "disable"}`);
    if (message) throw new Error(message);
  });
  const remove = async () => {
    onDeleted((await change<Notice>("servers", "DELETE", path)).message);
    go("servers");
  };
  return (
    <>
      <Toggle label="Enabled" value={enabled.value} onChange={enabled.set} />
      {!server.url && (
        <Button
          variant="outlined"
          disabled={server.state === "not running"}
          loading={stop.busy}
          sx={{ ml: 1 }}
          onClick={() => stop.run(() => change("servers", "POST", `${path}/stop`))}
        >
          Stop
        </Button>
      )}
      <Button variant="outlined" onClick={() => setDialog("edit")}>
        Edit
      </Button>
      <Button variant="outlined" color="error" onClick={() => setDialog("delete")}>
        Delete
      </Button>
      <Problem>{enabled.error ?? stop.error}</Problem>
      {dialog === "edit" && <ServerForm server={server} onClose={close} />}
      {dialog === "delete" && (
        <FormDialog danger title={`Delete ${server.name}?`} submit="Delete server" onSubmit={remove} onClose={close}>
          Its containers and stored secrets are removed, and assistants lose its tools. This cannot be undone.
        </FormDialog>
      )}
    </>
  );
}
