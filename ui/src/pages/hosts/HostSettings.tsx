import { Button } from "@mui/material";
import { useState } from "react";
import { change, route } from "../../api/client";
import type { Host, HostChange } from "../../api/types.gen";
import { Field } from "../../components/Field";
import { FormDialog } from "../../components/FormDialog";
import { Pair } from "../../components/Pair";
import { Toggle } from "../../components/Toggle";
import { useForm } from "../../components/useForm";
import { lines, without } from "../../format";

export function HostSettings({ host, onClose }: { host: Host; onClose: () => void }) {
  const path = route`/hosts/${host.name}`;
  const [resetting, setResetting] = useState(false);
  const { form, initial, bind, edited } = useForm({
    ...host,
    protect: host.protect.join("\n"),
    shellIn: host.shellIn.join("\n"),
    allowBinds: host.allowBinds.join("\n"),
    timeout: String(host.timeoutSeconds || ""),
  });
  type List = "protect" | "shellIn" | "allowBinds";
  const added = (list: List) => without(lines(form[list]), lines(initial[list]));
  const removed = (list: List) => without(lines(initial[list]), lines(form[list]));
  const save = () =>
    change("hosts", "PATCH", path, {
      default: edited("default"),
      confirm: edited("confirm"),
      protect: added("protect"),
      protectRm: removed("protect"),
      shellIn: added("shellIn"),
      shellInRm: removed("shellIn"),
      allowBind: added("allowBinds"),
      allowBindRm: removed("allowBinds"),
      identityFile: edited("identityFile"),
      dockerCommand: edited("dockerCommand"),
      timeoutSeconds: edited("timeout") === undefined ? undefined : Number(form.timeout),
    } satisfies HostChange);

  const inherited =
    host.inheritedProtect.length > 0 ? ` Also protected, under another name of this engine: ${host.inheritedProtect.join(", ")}.` : "";
  const reset = (
    <Button variant="text" onClick={() => setResetting(true)}>
      Reset to defaults
    </Button>
  );
  return (
    <>
      <FormDialog title={`Settings for ${host.name}`} submit="Save" secondary={reset} onSubmit={save} onClose={onClose}>
        <Toggle label="Default host" hint="Reads that name no host go here." disabled={initial.default} {...bind("default")} />
        <Toggle
          label="Ask for confirmation"
          hint={
            initial.inheritedConfirm
              ? "Set under another name of this engine. Switch it off there."
              : "The assistant asks you before each change or shell command."
          }
          disabled={initial.inheritedConfirm}
          {...bind("confirm")}
        />
        <Field
          code
          multiline
          minRows={2}
          label="Protected containers"
          placeholder="postgres*"
          helperText={`One pattern per line. No assistant can change or enter these.${inherited}`}
          {...bind("protect")}
        />
        <Field
          code
          multiline
          minRows={2}
          label="Shell patterns"
          placeholder="worker-*"
          helperText="One per line. Shell access covers these containers as well as PHP projects."
          {...bind("shellIn")}
        />
        <Field
          code
          multiline
          minRows={2}
          label="Mountable folders"
          placeholder="/srv/data"
          helperText="One per line. With Full access, new containers may mount what is in these host folders."
          {...bind("allowBinds")}
        />
        {host.ssh && (
          <Pair>
            <Field label="SSH identity file" placeholder="From your SSH config" {...bind("identityFile")} />
            <Field label="Docker command" placeholder="docker" {...bind("dockerCommand")} />
          </Pair>
        )}
        <Field
          type="number"
          label="Timeout in seconds"
          placeholder="5"
          helperText="How long to wait for a host that does not answer."
          {...bind("timeout")}
        />
      </FormDialog>
      {resetting && (
        <FormDialog
          danger
          title={`Reset ${host.name}?`}
          submit="Reset"
          onSubmit={() => change("hosts", "POST", `${path}/reset`).then(onClose)}
          onClose={() => setResetting(false)}
        >
          Its access returns to the default, which may be higher than now. Protected containers and all other settings are cleared
          {host.isContext ? "." : ", except how to connect to it."}
        </FormDialog>
      )}
    </>
  );
}
