import { Box, Stack } from "@mui/material";
import type { HostList } from "../../api/types.gen";
import { useResource } from "../../api/useResource";
import { Field } from "../../components/Field";
import { Pair } from "../../components/Pair";
import { Toggle } from "../../components/Toggle";
import type { Form } from "../../components/useForm";
import type { Draft } from "./draft";
import { SecretsField } from "./SecretsField";

export function ContainerFields({ form, initial, bind }: Form<Draft>) {
  const hosts = useResource<HostList>("/hosts", "hosts").data?.hosts.filter((host) => host.access !== "off") ?? [];
  return (
    <>
      <Field
        code
        multiline
        label="Command"
        placeholder="@modelcontextprotocol/server-github"
        helperText="An npm package or a command, with arguments. Leave it empty to use the image's own."
        {...bind("command")}
      />
      <Pair>
        <Field label="Image" placeholder="node:20-slim" {...bind("image")} />
        <Field label="Host" {...bind("host")}>
          <option value={initial.host}>{initial.host || "The default host"}</option>
          {hosts.map(({ name }) => name !== initial.host && <option key={name}>{name}</option>)}
        </Field>
      </Pair>
      <SecretsField label="Environment" placeholder="KEY=value" saved={initial.env} {...bind("env")} />
      <Pair>
        <Field label="Transport" {...bind("transport")}>
          <option value="stdio">stdio</option>
          <option value="http">Streamable HTTP</option>
          <option value="sse">SSE</option>
        </Field>
        {form.transport !== "stdio" && (
          <>
            <Field type="number" label="Port" placeholder="8080" {...bind("port")} />
            <Field label="Path" placeholder={form.transport === "sse" ? "/sse" : "/mcp"} {...bind("path")} />
          </>
        )}
      </Pair>
      {form.transport !== "stdio" && (
        <Toggle label="Keep running" hint="Assistants share one container, which outlives their connections." {...bind("keepRunning")} />
      )}
      <details>
        <Box component="summary" sx={{ cursor: "pointer", fontWeight: 600 }}>
          Mounts, network and limits
        </Box>
        <Stack sx={{ gap: 2.5, mt: 2.5 }}>
          <Field
            code
            multiline
            label="Mounts"
            placeholder="/srv/docs:/docs:ro"
            helperText="One per line: a volume, or a path on the server's host."
            {...bind("mounts")}
          />
          <Pair>
            <Field label="Network" placeholder="Default, or none" {...bind("network")} />
            <Field label="User" placeholder="Automatic" {...bind("user")} />
            <Field label="Entrypoint" placeholder="The image's" {...bind("entrypoint")} />
          </Pair>
          <Pair>
            <Field label="Memory" placeholder="1g" {...bind("memory")} />
            <Field type="number" label="CPUs" placeholder="1" {...bind("cpus")} />
            <Field type="number" label="Process limit" placeholder="256" {...bind("pids")} />
          </Pair>
        </Stack>
      </details>
    </>
  );
}
